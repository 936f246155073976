#version 450
// PASSES: clamp-tessellation=8
// RUN: --input 0=64,3,nan,9
// BEFORE: TessLevelOuter = 64 3 -?nan 9
// AFTER: TessLevelOuter = 8 3 -?nan 8
layout(vertices = 1) out;
layout(location = 0) in vec4 levels[];
void main() { gl_TessLevelOuter = float[](levels[0].x, levels[0].y, levels[0].z, levels[0].w); }
