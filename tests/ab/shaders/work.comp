#version 450
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"
layout(local_size_x = 64) in;
void main() {
    data[gl_GlobalInvocationID.x] = work(data[gl_GlobalInvocationID.x]);
}
