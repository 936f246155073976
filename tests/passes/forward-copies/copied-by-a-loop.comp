// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Table { uvec4 rows[100]; };
void main() {
    uvec4 copy[100];
    for (int i = 0; i < 100; i++) copy[i] = rows[i];
    data[0] = copy[data[1] % 100u].z;
}
