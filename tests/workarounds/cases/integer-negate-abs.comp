#version 450
// PASSES: integer-negate-abs
// SAME: --buffer
// DISPATCH: same
// MUST: n("OpFNegate|FAbs") == 0 and n("OpCapability Int") == 0
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint at = 16 + gl_LocalInvocationIndex * 16;
    float x = (float(data[gl_LocalInvocationIndex]) - 3) * 1.25;
    vec3 v = -vec3(x, abs(x), -x);
    f16vec3 h = -f16vec3(x, abs(float16_t(x)), 2);
    dvec2 d = abs(dvec2(x, x + 1)) / 4 + 2 * -double(x);
    for (int i = 0; i < 3; i++) {
        data[at + i] = floatBitsToUint(v[i]);
        data[at + 3 + i] = floatBitsToUint(h[i]);
        data[at + 6 + i] = floatBitsToUint(float(d[i & 1]));
    }
}
