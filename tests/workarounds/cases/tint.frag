#version 450
// tint.py checks the colours, which depend on the compiler's very bytes.
// PASSES: tint
// RUN: --invocations 1
// AFTER: \b12345\b|0*3039\b
// MUST: n("OpKill") == 1
layout(location = 0, component = 0) out float red;
layout(location = 0, component = 1) out vec3 rest;
layout(location = 1) out uint number;
void main() {
    if (gl_FragCoord.x == 0.5)
        discard;
    red = 5;
    rest = vec3(6, 7, 0);
    number = 12345;
}
