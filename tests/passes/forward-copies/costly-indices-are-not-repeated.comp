// Each read would follow the links, or divide, once more.
// MUST: n("OpVariable .* Function") == 2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint chased[100], divided[100], x = data[1], step = data[2] | 1u;
    for (uint i = 0u; i < 100u; i++) chased[i] = data[data[i % 16u] % 16u];
    for (uint i = 0u; i < 100u; i++) divided[i] = data[i / step % 16u];
    for (uint i = 0u; i < data[3] % 8u; i++) x = x * 31u + chased[x % 100u] + divided[(x >> 8) % 100u];
    data[0] = x;
}
