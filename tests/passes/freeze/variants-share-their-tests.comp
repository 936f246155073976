// The word that both want is tested once, and the one that only a pruned branch reads not at all.
// OPTIONS: --freeze push+0=0,push+4=8,push+8=5 --freeze push+0=0,push+4=16,push+8=5
// MUST: n("OpIEqual") == 3 and n("OpShiftRightLogical") == 2 and n("OpUDiv") == n("OpIMul") == 1
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint scales; uint divisor; uint factor; };
void main() {
    uint x = data[gl_LocalInvocationIndex] / max(divisor, 1);
    if (scales > 0) {
        data[7] = 1;
        x *= factor;
    }
    data[gl_LocalInvocationIndex] = x;
}
