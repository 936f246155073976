// The condition may be undefined, which a select can bear and a branch cannot.
// MUST: n("OpVariable .* Function") == 0 and code("OpSelect") >= 2
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform U { uint a[40], b[40]; };
void main() {
    uint id = gl_LocalInvocationIndex, x = data[id] % 40u;
    bool c;
    if (id > 1u) c = data[id + 4u] > 3u;
    uint p[40] = a, q[40] = b;
    uint t[40] = c ? p : q;
    uint y = t[x];
    data[id] = id > 1u ? y : 0u;
}
