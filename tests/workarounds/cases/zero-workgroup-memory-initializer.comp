#version 450
// PASSES: zero-workgroup-memory
// TARGET: vulkan1.3
// SAME: --seeds 8
// MUST: n("OpVariable .* Workgroup$") == 1 and n("OpControlBarrier") == 1
#extension GL_EXT_null_initializer : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[9] = {};
void main() { data[gl_LocalInvocationID.x] = tile[gl_LocalInvocationID.x + 5]; }
