#version 450
// Only the discard ends these loops, and it lies in a function that never returns.
// PASSES: discard-to-demote
// TARGET: vulkan1.3
// SAME: --input FragCoord=0.5,0.5,0,1
// DRAW: -1 -1 -1 -1 / 1 2 3 4
// MUST: n("OpTerminateInvocation") == 0 and n("OpUnreachable") == 0
#extension GL_EXT_terminate_invocation : require
layout(location = 0) out vec4 colour;
float give_up(bool early) {
    if (early)
        terminateInvocation;
    else
        terminateInvocation;
    return 1;
}
void main() {
    colour = vec4(1, 2, 3, 4);
    if (gl_FragCoord.x < 1)
        for (;;)
            do
                colour.x += give_up(gl_FragCoord.y < 1);
            while (colour.y > 0);
}
