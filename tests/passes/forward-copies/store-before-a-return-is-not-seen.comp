// MUST: n("OpVariable .* Function") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[100]; };
void main() {
    uint copy[100] = data;
    if (data[1] >= 100u) {
        data[0] = 0u;
        return;
    }
    data[0] = copy[data[1]];
}
