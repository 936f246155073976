// Only the copy of the buffer that promises both is forwarded past the stores.
// MUST: n("OpVariable .* Function") == 2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) restrict readonly buffer Both { uint count, both[70]; };
layout(set = 0, binding = 2) readonly buffer MayAlias { uint may_alias[80]; };
layout(set = 0, binding = 3) restrict buffer Partly { readonly uint size; uint partly[90]; };
void main() {
    uint a[70] = both, b[80] = may_alias, c[90] = partly;
    for (uint i = 0u; i < count % 9u; i++) {
        uint x = data[i];
        data[i] = a[x % 70u] + b[x % 80u] + c[x % 90u];
    }
}
