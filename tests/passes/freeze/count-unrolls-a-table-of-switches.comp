// A count ends the loop, its counter picks the words of a table, and those pick the cases.
// OPTIONS: --freeze push+0=2,0.1+4=0,0.1+20=1
// MUST: n("OpSwitch") == n("OpLoopMerge") == 1 and n("OpIEqual") == 3 and n("OpUDiv") == 2
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Stages { uvec4 stages[8]; };
layout(push_constant) uniform Push { uint count; };
void main() {
    uint x = data[gl_LocalInvocationIndex];
    for (uint i = 0; i < (count & 7); i++) {
        switch (stages[i].y) {
        case 0: x += 3; break;
        case 1: x /= 7; break;
        default: x *= x;
        }
    }
    data[gl_LocalInvocationIndex] = x;
}
