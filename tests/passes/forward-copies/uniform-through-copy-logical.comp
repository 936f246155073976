// MUST: n("OpVariable .* Function") == 0 and n("OpCopyLogical") == 0 and code("OpLoad") == 3
// A uniform block is never written, so stores between the copy and the read do not matter.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Bone { uvec4 offset; uint weights[3]; };
layout(set = 0, binding = 1) uniform Skeleton { Bone bones[50]; };
void main() {
    Bone copy[50] = bones;
    for (uint i = 0u; i < data[5]; i++) { Bone bone = copy[data[i + 8u] % 50u]; data[i + 20u] = bone.weights[1]; }
}
