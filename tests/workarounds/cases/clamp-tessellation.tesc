#version 450
// Each invocation writes one level, and they do not all return at the same place.
// PASSES: clamp-tessellation=8
// DRAW: 8 3 8 4 / 8 3 8 4
layout(vertices = 3) out;
void main() {
    gl_TessLevelOuter[gl_InvocationID] = float[](64, 3, 9)[gl_InvocationID];
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    if (gl_InvocationID > 0)
        return;
    gl_TessLevelInner[0] = 64;
    gl_TessLevelInner[0] /= 16;
}
