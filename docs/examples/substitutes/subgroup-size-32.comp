// For a shader with 32 invocations in a workgroup, which assumes that no subgroup is larger.
// Source: vkd3d-proton, VKD3D_SHADER_QUIRK_CLAMP_WAVE_SIZE_TO_THREAD_GROUP32 in include/vkd3d_shader.h
#version 450

uint replace_SubgroupSize(uint real) { return min(real, 32u); }

void main() {}
