// A few accesses to 24 elements cost less than filling them in memory. In a loop they would cost more.
// MUST: n("OpVariable .* Function") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint marks[24], bins[24];
    for (int i = 0; i < 24; i++) marks[i] = bins[i] = data[i];
    marks[data[30] % 24u]++;
    for (uint i = 0u; i < data[31]; i++) bins[data[i] % 24u]++;
    data[0] = marks[3] + marks[20] + bins[5];
}
