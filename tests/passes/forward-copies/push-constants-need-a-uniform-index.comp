// MUST: n("OpVariable .* Function") == 0 and code("OpSelect") == 7
// Vulkan forbids an index into push constants that differs between invocations; that read becomes selects.
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Constants { uint pick; uint values[8]; };
void main() {
    uint copy[8] = values;
    data[gl_LocalInvocationIndex] = copy[pick & 7u] + copy[gl_LocalInvocationIndex];
}
