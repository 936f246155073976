// MUST: n("OpLoopMerge") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    for (uint x = data[6]; x != 1u;) x = (x & 1u) == 0u ? x / 2u : 3u * x + 1u;
    data[0] = 1u;
}
