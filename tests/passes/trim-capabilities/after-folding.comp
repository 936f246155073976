// MUST: n("OpCapability") == 3 and n("OpCapability (Shader|GroupNonUniform|Int64)$") == 3
// MUST: n("OpExtension") == 0
// PASSES: default,trim-capabilities
#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, std430) buffer Buf { uint data[]; };
uint third(uint v, bool exact) {
    if (exact) return uint(double(v) / 3.0lf) + clockRealtime2x32EXT().x + uint(subgroupAll(v > 0));
    return uint(uint64_t(v) * data[2] >> 32);
}
void main() {
    subgroupMemoryBarrier();
    data[0] = third(data[1], false);
}
