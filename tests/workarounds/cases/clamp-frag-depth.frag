#version 450
// PASSES: clamp-frag-depth
// RUN: --input 0=8
// BEFORE: FragDepth = 2
// AFTER: FragDepth = 1$
// RUN: --input 0=-8
// AFTER: FragDepth = 0$
// RUN: --input 0=2
// AFTER: FragDepth = 0.5$
layout(location = 0) in float depth;
void main() {
    gl_FragDepth = depth;
    gl_FragDepth *= 0.25;
}
