// MUST: n("OpVariable .* Function") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Item { uint weight; } items[40];
void main() {
    uint weights[40];
    for (int i = 0; i < 40; i++) weights[i] = items[i].weight;
    data[0] = weights[data[1] % 40u];
}
