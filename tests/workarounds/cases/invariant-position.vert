#version 450
// PASSES: invariant-position
// SAME: --seeds 8
// MUST: n(r"OpMemberDecorate %\d+ 0 Invariant") == n("Invariant") == 1
// MUST: deco("OpMatrixTimesVector|OpFAdd", "NoContraction") == n("NoContraction") == 2
layout(binding = 0) uniform Camera { mat4 view; };
layout(location = 0) in vec4 point;
layout(location = 0) out vec4 other;
void main() {
    gl_Position = view * (point + 1);
    gl_PointSize = point.x * 2;
    other = gl_Position - 3;
}
