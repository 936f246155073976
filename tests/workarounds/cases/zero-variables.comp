#version 450
// PASSES: zero-variables
// RUN: --buffer
// BEFORE: = undefined
// DISPATCH: 5 0 0 0 0 3
// MUST: n("OpVariable %\\d+ (Function|Private)$") == 0
layout(binding = 0) buffer Data { uint data[]; };
struct Pair { uint a; float b[2]; };
uint counter;
uint fresh() { uint calls; return calls++; }
void main() {
    uint sum;
    Pair pair;
    sum += 5;
    data[0] = sum;
    data[1] = counter;
    data[2] = pair.a + floatBitsToUint(pair.b[data[9] & 1]);
    for (int i = 3; i < 5; i++)
        data[i] = fresh();
    uint initialized = 3;
    data[5] = initialized;
}
