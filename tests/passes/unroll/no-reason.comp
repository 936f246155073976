// MUST: n("OpLoopMerge") == 1
// The count is known and small, but no array depends on it.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() { for (uint i = 0u; i < 4u; i++) data[i] = data[i + 4u] * 3u; }
