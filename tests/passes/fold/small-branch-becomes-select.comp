// MUST: code("OpLabel") == 1 and code("OpSelect") == 1
// TARGET: vulkan1.0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uvec2 v = uvec2(data[1], data[2]);
    if (data[3] > 1u) v = v.yx;
    data[0] = v.x * 16u + v.y;
}
