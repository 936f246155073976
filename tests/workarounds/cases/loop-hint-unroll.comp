#version 450
// PASSES: loop-hint=unroll
// SAME: --buffer --seeds 1
// MUST: n(r"OpLoopMerge.* Unroll") == 3 and n("DontUnroll") == 0
// MUST: n("DependencyLength 2$") == 1
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    [[unroll, dependency_length(2)]] for (int i = 0; i < 4; i++) data[i] += data[i + 2];
    [[dont_unroll]] for (int i = 0; i < 4; i++) data[i] *= 3;
    for (int i = 0; i < 4; i++) data[i] ^= 5;
}
