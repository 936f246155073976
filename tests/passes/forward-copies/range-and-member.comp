// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Sphere { uvec4 center; uint radius; };
layout(set = 0, binding = 1) uniform Scene { Sphere spheres[70]; };
void main() {
    uint base = data[3] % 8u;
    uint window[70];
    uvec4 centers[70];
    for (uint i = 0u; i < 70u; i++) window[i] = data[base + 2u * i];
    for (int i = 0; i < 70; i++) centers[i] = spheres[69 - i].center;
    data[0] = window[data[9] % 70u] + centers[data[5] % 70u][data[2] % 4u];
}
