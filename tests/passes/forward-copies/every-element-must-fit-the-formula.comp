// MUST: n("OpVariable .* Function") == 2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint patched[70], stale[70];
    for (uint i = 0u; i < 70u; i++) patched[i] = data[i + 8u];
    patched[5] = data[1];
    uint first = patched[data[5] % 70u];
    for (uint i = 0u; i < 70u; i++) stale[i] = data[i + 9u];
    data[15] = 0u;
    data[0] = first + stale[data[6] % 70u];
}
