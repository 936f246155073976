// MUST: n("OpFunctionCall") == 0 and n("OpSwitch") == 0
// Each return lies in an `if` whose arms join again, so it takes a flag to get past the code that follows.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint nested(uint x) {
    if (x < 40u) {
        data[20] += x;
        if (x % 2u == 0u) {
            data[21] += x;
            if (x % 3u == 0u) return data[10];
            data[22] += x;
        }
        data[23] += x;
        if (x % 5u == 0u) return data[11];
        data[24] += x;
    }
    data[25] += x;
    return data[12] + x;
}
uint from_a_loop(uint x) {
    if (x > 2u) {
        for (uint i = 0u; i < x; i++)
            if (data[i % 8u] == x) return i;
        data[26] += x;
    }
    data[27] += x;
    return 99u;
}
void main() {
    for (uint i = 0u; i < data[12] % 16u + 7u; i++) data[32u + i] = nested(i * 5u) + from_a_loop(i);
}
