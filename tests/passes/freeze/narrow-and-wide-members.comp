// One word holds a half and two bytes, which can only be widened. The double takes two.
// OPTIONS: --freeze push+0=0x05fe4200,push+8=0,push+12=0x40140000
// MUST: n("OpIEqual") == 5 and n("OpConstant .* 11$") == 1
#version 450
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { float16_t three; int8_t minus_two; uint8_t five; double also_five; };
void main() { data[0] = uint(float(three)) + uint(int(minus_two)) + uint(five) + uint(also_five); }
