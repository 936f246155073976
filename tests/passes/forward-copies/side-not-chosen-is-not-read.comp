// The row of the other side lies far outside the buffer. One array is copied from memory that is then written.
// MUST: n("OpVariable .* Function") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint head[4]; uint first[40]; uint rows[][40]; };
void main() {
    uint row = head[1] % 2u * 100000u + 1u, x = head[2] % 40u;
    uint safe[40], stale[40];
    if (row < 4u) safe = rows[row]; else safe = first;
    uint sum = safe[x];
    if (row < 4u) stale = first; else stale = rows[2];
    first[x] = rows[2][x] = 77u;
    head[0] = sum + stale[x];
}
