// The descriptor may be unbound where no invocation takes the branch, and the range of the other may end early.
// OPTIONS: --freeze 0.1+0=3,0.1+4=5,0.2+0=7
// MUST: n("OpIEqual") == 1 and n("OpIMul") == 2 and n("OpISub") == 2
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Short { uint always; uint sometimes; };
layout(binding = 2) uniform Optional { uint extra; };
void main() {
    uint x = data[gl_LocalInvocationIndex] + always;
    if (x > 100)
        data[x & 3] = x * sometimes - extra;
    data[8] = 1;
}
