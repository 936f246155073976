// The reference is null, and never followed. lavapipe runs a short arm that no invocation takes, so
// neither load may move into one.
// PASSES: default,-index-to-select
// MUST: n("OpVariable .* Function") == 2
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 1) in;
layout(buffer_reference, std430) buffer Table { uint rows[20]; };
layout(set = 0, binding = 0) buffer Data { uint data[20]; };
void main() {
    Table null = Table(uvec2(data[0]));
    uint chosen[20], some[20], x = data[5] % 20u, count = data[3] == 12345u ? 9u : 0u;
    if (data[1] != 12345u) chosen = data; else chosen = null.rows;
    for (uint i = 0u; i < count; i++) some[i] = null.rows[i];
    uint sum = chosen[x] + (x < count ? some[x] : 0u);
    data[0] = sum;
}
