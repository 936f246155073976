// MUST: n("OpVariable .* Function") == 0 and code("OpLoad") == 2
// TARGET: vulkan1.0
// Before SPIR-V 1.4, glslang copies between layouts one member at a time. Only one member is loaded.
#version 450
layout(local_size_x = 1) in;
struct Light { uvec4 place, colour; };
layout(set = 0, binding = 0) buffer Data { Light lights[40]; uint data[]; };
uint brightness(Light all[40], uint index) { return all[index].colour.y; }
void main() { Light copy[40] = lights; data[0] = brightness(copy, data[1] % 40u); }
