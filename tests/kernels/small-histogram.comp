#version 450
// A small array whose index comes from the data.
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data {
    uint data[];
};
void main() {
    uint id = gl_GlobalInvocationID.x, x = data[id], bins[6] = uint[](0u, 0u, 0u, 0u, 0u, 0u);
    for (uint i = 0u; i < 200u; i++) {
        x = x * 1664525u + 1013904223u;
        bins[(x >> 16) % 6u]++;
    }
    uint digest = 0u;
    for (int i = 0; i < 6; i++)
        digest = digest * 211u + bins[i];
    data[id] = digest;
}
