// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint ring[2] = uint[](data[1], 1u);
    for (int i = 0; i < 300; i++) ring[i & 1] += ring[(i + 1) & 1] * data[i];
    data[0] = ring[0];
}
