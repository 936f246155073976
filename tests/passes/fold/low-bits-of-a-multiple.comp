// MUST: code("OpBitwiseAnd") == 2
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint id = gl_LocalInvocationIndex, x = data[id];
    data[id] = ((x * 48u + 24u) & 15u) + (x * 8u & 5u) + 32u * ((x * 48u + 8u) & 31u) + 1024u * (x * 3u & 1u);
}
