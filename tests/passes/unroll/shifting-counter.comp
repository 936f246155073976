// MUST: n("OpLoopMerge") == 0 and n("OpVariable .* Function") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint v[8];
    for (uint i = 0u; i != 8u; i++) v[i] = data[i] * data[i + 1u];
    for (uint stride = 4u; stride > 0u; stride >>= 1)
        for (uint i = 0u; i < stride; i++) v[i] += v[i + stride];
    data[0] = v[0];
}
