// Direct3D's f32tof16 never makes a finite float infinite, but a driver that rounds to nearest does.
// Source: DXVK, LowerF32toF16 in src/dxvk/dxvk_shader.h
#version 450

float within_half(float x) { return isinf(x) || isnan(x) ? x : clamp(x, -65504.0, 65504.0); }

uint replace_PackHalf2x16(vec2 v) { return packHalf2x16(vec2(within_half(v.x), within_half(v.y))); }

void main() {}
