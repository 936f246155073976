#version 450
// A helper goes past the arm that sets `count`, and must not then loop on an undefined value.
// PASSES: discard-to-demote
// TARGET: vulkan1.1
// SAME: --seeds 8
// MUST: n("OpKill") == 0 and n("OpVariable .* Function$") == 0
layout(location = 0) flat in uint mode;
layout(location = 0) out vec4 colour;
void main() {
    uint count;
    if (mode % 2u == 0u)
        discard;
    else
        count = mode % 5u;
    colour = vec4(0.0);
    for (uint i = 0u; i < count; i++)
        colour += 1.0;
}
