#version 450
// A sum and a rotation that count on lockstep, in a workgroup of several subgroups.
// PASSES: workgroup-barriers
// DISPATCH: 2079 2078 2077 2076
// MUST: n("OpMemoryBarrier") == 1
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint sums[64];
void put(uint at, uint value) { sums[at] = value; }
void main() {
    uint i = gl_LocalInvocationIndex;
    sums[i] = data[i];
    for (uint half_size = 32; half_size > 0; half_size /= 2) {
        if (i < half_size)
            sums[i] += sums[i + half_size];
    }
    uint total = sums[0];
    put(i, total + i);
    data[i] = sums[63 - i];
}
