// MUST: before("OpUDiv", "OpBranchConditional") == 0 and code("OpUDiv") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint x = data[7], d = data[0];
    if (d != 0u) x /= d;
    data[1] = x;
}
