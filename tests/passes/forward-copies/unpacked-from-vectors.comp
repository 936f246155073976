// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Packed { uvec4 quads[20]; };
void main() {
    uint id = gl_LocalInvocationIndex, divided[78], shifted[80], triples[60];
    for (int i = 0; i < 78; i++) divided[i] = quads[i / 4][i % 4];
    for (int i = 0; i < 80; i++) shifted[i] = quads[19 - (i >> 2)][i & 3];
    for (uint i = 0u; i < 20u; i++)
        for (uint j = 0u; j < 3u; j++) triples[3u * i + j] = quads[i][j];
    data[id] = divided[77u - id] + 3u * shifted[data[id + 4u] % 80u] + 5u * triples[int(data[id] % 60u)];
}
