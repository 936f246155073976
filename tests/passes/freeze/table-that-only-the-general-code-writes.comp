// One copy never stores to the array, but that does not make it a constant table for the others.
// OPTIONS: --freeze push+0=0 --freeze push+0=1
// MUST: n("OpIEqual") == 2
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint patches; };
uint table[80] = uint[](1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70,71,72,73,74,75,76,77,78,79,80);
void main() {
    if (patches > 0)
        table[data[0] % 80] = 0;
    data[8 + gl_LocalInvocationIndex] = table[data[0] % 80] + table[3];
}
