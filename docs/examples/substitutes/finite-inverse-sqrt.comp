// A shader that normalizes a zero vector as v * inversesqrt(dot(v, v)) gets NaN from 0 times infinity. With the
// largest finite float in the place of infinity, it gets zero.
// Source: vkd3d-proton, VKD3D_SHADER_QUIRK_FIXUP_RSQRT_INF_NAN in include/vkd3d_shader.h
#version 450

float replace_InverseSqrt(float x) { return min(inversesqrt(x), 3.402823466e38); }

void main() {}
