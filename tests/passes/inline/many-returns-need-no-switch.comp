// MUST: n("OpFunctionCall") == 0 and n("OpSwitch") == 0 and n("OpLoopMerge") == 1
// Too many returns and breaks to nest them all. Values from before one return are used many returns later.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
#define ONE(n) y = y * 3u + data[(n) % 16]; if (x == uint(n)) return y; if (x + 60u == uint(n) * 3u) { data[17]++; if (y > 9u) return early; data[18]++; }
#define FOUR(n) ONE(n) ONE(n + 1) early += y; ONE(n + 2) ONE(n + 3)
#define TWELVE(n) FOUR(n) FOUR(n + 4) FOUR(n + 8)
uint chain(uint x) {
    uint y = x, early = 1u;
    TWELVE(0) TWELVE(12) TWELVE(24)
    return y + early;
}
uint search(uint x) {
    uint a[40];
    for (uint i = 0u; i < 40u; i++) a[i] = data[i % 16u] % 2u + i;
    for (uint i = 0u; i < 39u; i++) {
        if (a[i] == x) break;
        a[i + 1u] += a[i] & 1u;
    }
    return a[3] + a[20] * 5u + a[39] * 7u;
}
void main() {
    for (uint i = 0u; i < data[1] % 2u + 41u; i++) data[19] = data[19] * 31u + chain(i) + search(i);
}
