// MUST: n("OpVariable .* Function") == 0 and n("OpStore") == 2
// An `inout` argument that is only read is copied out unchanged.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Pair { uint first, second; };
layout(set = 0, binding = 1) buffer Pairs { Pair pairs[]; };
shared uint row[128];
uint slope(inout uint r[128], uint x) { return r[x + 1u] - r[x]; }
uint total(inout Pair pair) { return pair.first + pair.second; }
void main() {
    uint x = data[3] % 64u;
    for (uint i = 0u; i < 128u; i++) row[i] = data[i % 16u];
    barrier();
    data[0] = slope(row, x) + total(pairs[x % 4u]);
}
