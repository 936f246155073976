// Functions that keep every result, by way of branches, loops, callees, arrays and built-ins. The corpus test
// puts them into other people's shaders, and the fuzzer into this one.
#version 450
layout(binding = 0) buffer Data { uint data[]; };
layout(constant_id = 0) const int N = 5;

int sum(int a, int b) {
    int terms[2] = {a, b};
    int total = 0;
    for (int i = 0; i < 2; i++)
        total -= -terms[i];
    return total;
}

int replace_OpIAdd(int a, int b) {
    if (b == 0)
        return a;
    return sum(a, b);
}
bool replace_OpSLessThan(int a, int b) { return a != b && !(a > b); }
bool replace_OpULessThan(uint a, uint b) { if (a == b) return false; return b > a; }
float replace_OpFMul(float a, float b) { if (b == 1.0) return a * 1.0; return a * b; }
float replace_FMax(float a, float b) { return max(a, b); }
uint replace_GlobalInvocationId(uint real) { return real; }
vec4 replace_FragCoord(vec4 real) { return real; }

void main() {
    for (int i = 0; i < N + 1; i++)
        data[i] += uint(max(vec2(data[i]) * vec2(data[i + 1]), 3.0).y) + gl_GlobalInvocationID.x;
}
