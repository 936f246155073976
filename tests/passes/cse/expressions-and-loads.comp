// MUST: code("OpIMul") == 1 and code("OpLoad") == 2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint x = data[2] * data[3];
    if (x > 1u) x += data[3] * data[2];
    data[0] = x;
}
