// Broadcasts a 16-bit float as a 32-bit one, for Intel's Gen9. Compile it with --target-env vulkan1.2, where the
// lane need not be a constant; in an older shader it becomes the shader's own constant again.
// Source: Dawn, polyfill_subgroup_broadcast_f16 in src/tint/lang/spirv/writer/common/options.h
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_shader_subgroup_ballot : require

float16_t replace_OpGroupNonUniformBroadcast(float16_t value, uint id) {
    return unpackFloat2x16(subgroupBroadcast(packFloat2x16(f16vec2(value)), id)).x;
}

void main() {}
