// MUST: code("OpIMul") == 1
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint id = gl_LocalInvocationIndex;
    uvec3 r = uvec3(3u, 4u, 5u);
    for (uint i = 0u; i < id; i++) r.yz = r.zy;
    data[id] = r.x * r.x + r.y * r.z;
}
