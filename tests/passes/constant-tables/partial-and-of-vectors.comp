// MUST: n("OpVariable .* Function") == 0 and n("OpVariable .* Private") == 2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint squares[40];
    uvec2 grid[100];
    for (uint i = 1u; i < 40u; i++) squares[i] = i * i;
    for (uint i = 0u; i < 100u; i++) grid[i] = uvec2(i % 10u, i / 10u);
    data[0] = squares[data[1] % 39u + 1u] + grid[data[2] % 100u].y;
}
