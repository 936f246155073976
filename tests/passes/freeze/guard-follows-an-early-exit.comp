// Invocations that stay surely read the mode, so the guard stands behind the exit, which is tested only once.
// OPTIONS: --freeze 0.1+4=1
// MUST: n("OpSwitch") == n("OpULessThan|OpUGreaterThanEqual") == n("OpIEqual") == 1
// MUST: before("OpIEqual", "OpBranchConditional") == 0
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Job { uint count; uint mode; };
void main() {
    uint id = gl_LocalInvocationIndex;
    if (id >= count)
        return;
    switch (mode) {
    case 0: data[id] += 1; break;
    case 1: data[id] *= 3; break;
    }
}
