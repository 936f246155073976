// MUST: n("OpVariable .* Function") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint pick(uint all[100], uint i) { return all[i]; }
void main() {
    uint squares[100];
    for (uint i = 0u; i < data[100]; i++) squares[i] = i * i;
    data[0] = pick(squares, data[7]) + pick(squares, data[9]);
}
