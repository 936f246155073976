// MUST: n("OpLoopMerge .* DontUnroll") == 1 and n("OpLoopMerge .* Unroll") == 1 and code("OpIMul") == 3
// PASSES: default,unroll=1
// The first hint is followed, the second beats the array, and the third is over the budget.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint x = data[9], a[40];
    [[unroll]] for (uint i = 0u; i < 3u; i++) x = x * x + i;
    [[dont_unroll]] for (uint i = 0u; i < 40u; i++) a[i] = x + i;
    [[unroll]] for (uint i = 0u; i < 5000u; i++) x ^= x >> 3 ^ i;
    data[0] = x + a[7];
}
