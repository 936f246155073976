// MUST: n("OpVariable .* Function") == 0 and n("OpSelect") == 0
#version 450
layout(location = 0) flat in int pick;
layout(location = 1) in vec4 colours[6];
layout(location = 0) out vec4 result;
void main() { vec4 copy[6] = colours; result = copy[clamp(pick, 0, 5)]; }
