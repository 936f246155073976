// MUST: n("OpVariable .* Function") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint a[200];
    for (uint i = 0u; i < data[200]; i++) a[i] = i * i;
    data[0] = a[data[7]];
}
