#version 450
// PASSES: zero-nan-outputs
// RUN: --input FragCoord=0.5,0.5,0,1
// BEFORE: location 0 = -?nan inf -2 1
// AFTER: location 0 = 0 inf -2 1
// AFTER: location 1 = 5 0 5 0
// AFTER: location 3 = 2143289344
// DRAW: 0 inf -2 1 / 0 inf -2 7
layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 extra[2];
layout(location = 3) out uint bits;
void main() {
    bits = 0x7fc00000 + uint(gl_FragCoord.z);
    float nan = uintBitsToFloat(bits);
    extra[0] = extra[1] = vec2(5, uintBitsToFloat(bits | 0x80000000));
    colour = vec4(nan, uintBitsToFloat(0x7f800000), -2, 1);
    if (gl_FragCoord.x < 1)
        return;
    if (floatBitsToUint(colour.x) == bits)
        colour.w = 7;
}
