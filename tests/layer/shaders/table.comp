#version 450
// A local copy of a buffer's array, which drivers keep in scratch memory.
layout(binding = 0) uniform Input { uvec4 rows[32]; };
layout(binding = 1) buffer Output { uint values[]; };

void main() {
    uvec4 copy[32] = rows;
    values[gl_GlobalInvocationID.x] = copy[gl_GlobalInvocationID.x % 32].x;
}
