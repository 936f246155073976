// MUST: n("OpLoopMerge") == 1 and code("OpStore") == 5
// PASSES: default,unroll=100
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    for (uint i = 0u; i < 4u; i++) data[i] = data[i + 4u] * 3u;
    for (uint i = 0u; i < 100u; i++) data[i + 8u] += i;
}
