// MUST: n("OpLoopMerge") == 2
// The last two may take a second round: one has room for it, and the other may wrap around.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint i, n = data[3] % 2u;
    for (i = data[2] % 20u; i < 16u; i += 16u) data[i + 16u] += i;
    data[0] = i;
    for (uint k = 0u; k < min(data[4], 1u); k++) data[k + 40u]++;
    for (uint k = 0u; k < n; k++) { if (data[5] == 1u) continue; data[41]++; }
    for (uint k = data[6] % 2u; k <= 16u; k += 16u) data[42] += k + 1u;
    for (uint k = 0x80000000u; k < 0xf0000000u && data[43] % 4u != 2u; k += 0xc0000000u) data[43]++;
}
