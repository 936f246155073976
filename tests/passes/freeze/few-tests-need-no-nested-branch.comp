// A driver turns a return from a nested branch into a flag, so each variant has one branch and no more.
// OPTIONS: --freeze push+0=3,push+4=8 --freeze push+0=3,push+4=16
// MUST: n("OpIEqual") == 3 and n("OpBranchConditional") == 2 and n("OpShiftRightLogical") == 2
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint factor; uint divisor; };
void main() {
    data[gl_LocalInvocationIndex] = data[gl_LocalInvocationIndex] / divisor * factor;
}
