// A driver would give the array of each copy its own scratch memory.
// OPTIONS: --freeze push+0=3 --freeze push+0=5
// PASSES: default
// PASSES: strip-debug
// MUST: n("OpVariable .* Function") == 1 and n("OpIEqual") == 2
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint step; };
void main() {
    uint counts[100];
    for (uint i = 0; i < 100; i++)
        counts[i] = data[i & 7] * step + data[0];
    counts[data[1] % 100] += step;
    data[8 + gl_LocalInvocationIndex] = counts[data[2] % 100];
}
