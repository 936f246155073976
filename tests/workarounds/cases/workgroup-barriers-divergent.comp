#version 450
// Some invocations have returned, so no control barrier may follow. The shader's own one is not doubled.
// PASSES: workgroup-barriers
// SAME: --buffer
// MUST: n("OpControlBarrier") == 1 and n("OpMemoryBarrier") == 1
// WARNS: only memory barriers separate writes from reads
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint cells[16];
void main() {
    uint i = gl_LocalInvocationIndex;
    cells[i] = 1;
    barrier();
    if (i >= data[5])
        return;
    cells[i] += i;
    data[16 + i] = cells[i];
}
