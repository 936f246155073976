// MUST: n("OpVariable .* Function") == 0 and n("OpVariable .* Private") == 1 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint squares[100];
    for (uint i = 0u; i < 100u; i++) squares[i] = i * i;
    data[0] = squares[data[7] % 100u];
}
