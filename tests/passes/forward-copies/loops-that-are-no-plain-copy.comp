// Each loop may leave an element as it was, or is followed by a write to one side.
// MUST: n("OpVariable .* Function") == 6
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Source { uint count; uint source[600]; };
void main() {
    uint one = gl_LocalInvocationIndex + 1u, x = 9u * one, sum = 0u;
    uint late[600], broken[600], perhaps[600], twice[600], patched[600], stale[600];
    late[0] = broken[9] = perhaps[9] = 77u;
    for (int i = 1; i < 600; i++) late[i] = source[i];
    sum += late[x - 9u];
    for (int i = 0; i < 600; i++) {
        if (i == 5u * one) break;
        broken[i] = source[i];
    }
    sum += broken[x];
    if (x > 20u)
        for (int i = 0; i < 600; i++) perhaps[i] = source[i];
    sum += perhaps[x];
    for (uint round = 0u; round < 2u * one; round++) {
        for (uint i = 0u; i < 12u - 8u * round; i++) twice[i] = source[i + round];
        sum += twice[x];
    }
    for (int i = 0; i < 600; i++) patched[i] = source[i];
    patched[x] = 1u;
    sum += patched[8u + one];
    for (int i = 0; i < 600; i++) stale[i] = data[i % 16];
    data[9] = 2u;
    data[0] = sum + stale[x];
}
