#version 450
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"
layout(location = 0) out uint colour;
void main() {
    colour = work(uint(gl_FragCoord.x));
}
