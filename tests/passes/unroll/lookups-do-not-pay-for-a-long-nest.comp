// MUST: n("OpLoopMerge") >= 2
// As in a bilateral filter, the nest only reads its weights, and does far more than that in each round.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint weights[12], sum = 0u;
    for (uint i = 0u; i < 12u; i++) weights[i] = data[i] * data[i + 1u] + i;
    for (uint y = 0u; y < 12u; y++)
        for (uint x = 0u; x < 12u; x++) {
            uint t = data[(sum + x) % 32u];
            t = (t ^ t >> 3) * 5u + (t ^ t << 7) * 9u;
            t = (t ^ t >> 5) * 3u + (t ^ t << 9) * 7u;
            t = (t ^ t >> 7) * 11u + (t ^ t << 3) * 13u;
            sum += t * weights[x] * weights[y];
        }
    data[0] = sum;
}
