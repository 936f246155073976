// Each array must stay in memory, so unrolling its loop would only add code.
// MUST: n("OpLoopMerge") == 5
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) coherent buffer Changing { uint changing[200]; };
layout(set = 0, binding = 2) uniform Packed { uvec4 quads[50]; };
shared uint board[200];
void main() {
    uint x = data[1] % 200u, overwritten[200], unordered[200], ordered[200], unpacked[200], patched[200];
    for (int i = 0; i < 200; i++) overwritten[i] = data[i];
    data[2] = 0u;
    for (int i = 0; i < 200; i++) unordered[i] = changing[i];
    board[x] = x;
    for (int i = 0; i < 200; i++) ordered[i] = board[i];
    barrier();
    for (int i = 0; i < 200; i++) unpacked[i] = quads[i * i % 50].x + 1u;
    for (int i = 0; i < 200; i++) patched[i] = 0u;
    patched[3] = x;
    data[0] = overwritten[x] + unordered[x] + ordered[x] + unpacked[x] + patched[x];
}
