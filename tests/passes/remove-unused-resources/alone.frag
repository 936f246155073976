// MUST: n("Binding 1") == 0 and n("Binding 2") == 1 and n("OpVariable .* Input") == 1
// MUST: n("OpFunctionCall") == 1
// PASSES: remove-unused-resources
#version 450
layout(binding = 1) uniform Unused { vec4 a; };
layout(binding = 2) uniform Used { vec4 b; };
layout(location = 0) in vec4 ignored;
layout(location = 0) out vec4 colour;
vec4 shade() { return b; }
void main() { colour = shade(); }
