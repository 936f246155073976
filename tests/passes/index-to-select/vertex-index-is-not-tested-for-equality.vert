// MUST: n("OpIEqual|OpINotEqual") == 0 and n("OpVariable .* Function") == 0
// Older Adreno compilers are reported to crash on such a test.
#version 450
layout(push_constant) uniform Rect { vec2 low, high; };
void main() {
    vec2 corner[4] = vec2[](low, vec2(high.x, low.y), vec2(low.x, high.y), high);
    corner[gl_VertexIndex & 3] += low;
    gl_Position = vec4(corner[gl_VertexIndex & 3], corner[1] + corner[gl_VertexIndex + 2 & 3]);
}
