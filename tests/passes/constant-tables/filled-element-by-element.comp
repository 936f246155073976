// MUST: n("OpVariable .* Function") == 0 and n("OpVariable .* Private %") == 1
// TARGET: vulkan1.0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    vec2 corners[3];
    corners[0] = vec2(1.0, 2.0);
    corners[1] = vec2(3.0, 4.0);
    corners[2].x = 5.0;
    corners[2].y = 6.0;
    data[0] = uint(corners[data[2] % 3u].y);
}
