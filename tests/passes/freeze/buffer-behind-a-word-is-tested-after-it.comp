// OPTIONS: --freeze push+0=1,0.1+0=7
// MUST: n("OpIEqual") == 2 and n("OpLogicalAnd") == 0 and before("OpLoad", "OpBranchConditional") == 1
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Optional { uint extra; };
layout(push_constant) uniform Push { uint is_bound; };
void main() {
    if (is_bound > 0)
        data[gl_LocalInvocationIndex] += extra;
    data[8] = 1;
}
