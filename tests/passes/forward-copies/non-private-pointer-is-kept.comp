// Under the Vulkan memory model, the new load must still be ordered by the barrier before it.
// MUST: n("OpVariable .* Function") == 0 and n("OpLoad .* NonPrivatePointer") == 1
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
#pragma use_vulkan_memory_model
layout(set = 0, binding = 1) nonprivate buffer Board { uint board[128]; };
void main() {
    uint copy[128] = board;
    data[0] = copy[data[1] & 127u];
}
