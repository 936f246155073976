// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0 and code() < 80
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Scene { uvec4 lights[64]; uint stride; };
void main() {
    uint x = data[1], cursor = x & 15u;
    uint based[100], strided[100], walked[100], partial[100];
    uvec3 swizzled[64];
    float converted[64];
    for (uint i = 0u; i < 100u; i++) based[i] = data[(x & 3u) * 100u + i];
    for (uint i = 0u; i < 100u; i++) strided[i] = data[i * (stride & 3u) + 2u];
    for (uint i = 0u; i < 100u; i++) walked[i] = data[cursor++];
    for (uint i = 0u; i < 60u; i++) partial[i] = lights[i].w;
    for (int i = 0; i < 64; i++) swizzled[i] = lights[i].xyz;
    for (int i = 0; i < 64; i++) converted[i] = float(lights[63 - i].y);
    x %= 60u;
    data[0] = based[x] + strided[x] + walked[x] + partial[x] + swizzled[x].z + floatBitsToUint(converted[x]);
}
