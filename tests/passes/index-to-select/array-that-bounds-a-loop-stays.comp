// MUST: n("OpVariable .* Function") == 1
// Only the length of `sums` tells a driver that the loop has at most two rounds. `picks` tells it nothing.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint sums[2] = uint[](data[1], data[2] + 1u), picks[2] = uint[](data[3], data[4] + 1u);
    for (uint i = 0u; i < data[5] % 3u; i++) sums[i] += picks[data[i] % 2u]++;
    data[0] = sums[0] * sums[1] + picks[0];
}
