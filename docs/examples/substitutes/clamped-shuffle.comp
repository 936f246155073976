// Keeps the lane of a shuffle below 128, the largest size that a subgroup can have.
// Source: Dawn, subgroup_shuffle_clamped in src/tint/lang/spirv/writer/common/options.h
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require

#define CLAMPED(T) \
    T replace_OpGroupNonUniformShuffle(T value, uint id) { return subgroupShuffle(value, id & 127u); } \
    T replace_OpGroupNonUniformShuffleXor(T value, uint mask) { return subgroupShuffleXor(value, mask & 127u); } \
    T replace_OpGroupNonUniformShuffleUp(T value, uint by) { return subgroupShuffleUp(value, by & 127u); } \
    T replace_OpGroupNonUniformShuffleDown(T value, uint by) { return subgroupShuffleDown(value, by & 127u); }

CLAMPED(float)
CLAMPED(uint)

void main() {}
