// MUST: n("OpVariable .* Function") == 0 and code("OpSelect") == 7
// TARGET: vulkan1.0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uvec2 a[4] = uvec2[](uvec2(data[1]), uvec2(data[2]), uvec2(data[3]), uvec2(data[4]));
    a[data[2] % 4u] = uvec2(50u, 60u);
    data[0] = a[data[6] % 4u].y;
}
