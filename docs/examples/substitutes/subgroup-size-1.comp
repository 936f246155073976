// Tells a shader that its subgroup has one lane, which turns off faulty code that is meant for larger ones.
// Source: vkd3d-proton, VKD3D_SHADER_QUIRK_FORCE_SUBGROUP_SIZE_1 in include/vkd3d_shader.h
#version 450

uint replace_SubgroupSize() { return 1u; }

void main() {}
