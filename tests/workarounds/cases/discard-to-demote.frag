#version 450
// The left column is discarded, so the right one has a derivative only if its neighbour runs on. Lavapipe 26
// draws 30 in place of 6 without the workaround.
// PASSES: discard-to-demote
// TARGET: vulkan1.1
// SAME: --seeds 8
// DRAW: -1 -1 -1 -1 / 6 0 0 1
// MUST: n("OpKill") == 0 and n("OpDemoteToHelperInvocation") == 1 and n("OpConstantNull") == 0
layout(location = 0) out vec4 colour;
void main() {
    float value = 0;
    if (gl_FragCoord.x < 1)
        discard;
    for (float i = 0; i < 3 + gl_FragCoord.x; i++)
        value += 6;
    colour = vec4(dFdx(value), 0, 0, 1);
}
