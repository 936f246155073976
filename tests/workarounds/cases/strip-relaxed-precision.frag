#version 310 es
// PASSES: strip-relaxed-precision
// SAME: --seeds 8
// MUST: n("RelaxedPrecision") == 0
precision mediump float;
layout(binding = 0) uniform Light { vec4 tint; };
layout(location = 0) in vec4 base;
layout(location = 0) out vec4 colour;
void main() { colour = base * tint; }
