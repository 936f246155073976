// weights[i - 1] * i also gives the first element, but would read in front of the buffer for it.
// PASSES: default,-index-to-select
// MUST: n("OpVariable .* Function") == 1
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, std430) buffer Weights { uint weights[]; };
layout(push_constant) uniform Constants { Weights source; };
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint moments[6];
    moments[0] = 0u;
    for (uint i = 1u; i < 6u; i++) moments[i] = source.weights[i - 1u] * i;
    data[0] = moments[data[1] % 6u] + moments[data[2] % 6u];
}
