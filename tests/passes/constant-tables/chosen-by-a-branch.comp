// PASSES: default,-index-to-select
// MUST: n("OpVariable .* Function") == 0 and n("OpVariable .* Private") == 2 and n("OpSelect ") == 2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint weight(bool wide, uint i) {
    uint weights[5] = uint[](0u, 1u, 2u, 1u, 0u);
    if (!wide)
        weights = uint[](1u, 4u, 6u, 4u, 1u);
    return weights[i % 5u];
}
void main() {
    data[0] = weight(data[1] > 9u, data[2]) + 16u * weight(data[3] < 9u, data[4]);
}
