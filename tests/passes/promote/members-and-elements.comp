// MUST: n("OpVariable .* Function") == 0
// PASSES: promote
// PASSES: default
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Pair { uvec2 v; uint a[2]; };
void main() {
    Pair p;
    mat2 m = mat2(1.0);
    p.v = uvec2(data[1], data[2]);
    p.a[0] = p.a[1] = 3u;
    for (uint i = 0u; i < data[4]; i++) {
        p.v[i & 1u] += p.a[0];
        if (i == 2u) p.a[0] = p.v.x;
        m[1].x += 1.0;
    }
    Pair q = p;
    data[0] = q.v.x + q.v.y + q.a[0] + q.a[1] + uint(m[1][0]);
}
