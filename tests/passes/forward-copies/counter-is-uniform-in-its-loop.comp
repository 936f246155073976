// Only the first of these indices may go into push constants: invocations start or stop the others apart.
// MUST: n("OpVariable .* Function") == 2
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Constants { uint count; uint weights[40]; };
uint weight(uint all[40], uint i) { return all[i]; }
void main() {
    uint id = gl_LocalInvocationIndex, sum = 0u, last = 0u;
    for (uint i = 0u; i < count % 40u; i++) sum += weight(weights, i);
    for (uint i = id; i < count % 40u; i++) sum ^= weight(weights, i);
    while (last < id) last++;
    data[id] = sum + weight(weights, last);
}
