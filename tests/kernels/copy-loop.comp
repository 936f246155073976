#version 450
// A copy that is too long to unroll, made by a loop as Slang and Tint write it.
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data {
    uint data[];
};
void main() {
    uint id = gl_GlobalInvocationID.x, x = data[id], weights[600];
    for (uint i = 0u; i < 600u; i++)
        weights[i] = data[4194304u + i];
    for (uint i = 0u; i < 16u; i++)
        x = x * 31u + weights[(x >> 4) % 600u];
    data[id] = x;
}
