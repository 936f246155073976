// A branch at each read would cost more than the copy does.
// MUST: code("OpBranchConditional") == 2
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Tables { uint near[12], far[12]; };
void main() {
    uint id = gl_LocalInvocationIndex, x = data[id], chosen[12];
    if (id < 2u) {
        chosen = near;
        x *= data[id + 4u];
    } else {
        chosen = far;
    }
    for (uint i = 0u; i < data[9] % 16u; i++) x = x * 31u + chosen[x % 12u];
    data[id] = x;
}
