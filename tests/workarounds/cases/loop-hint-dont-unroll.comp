#version 450
// PASSES: loop-hint=dont-unroll
// NEEDS: new tools
// SAME: --buffer --seeds 1
// MUST: n(r"OpLoopMerge.* Unroll") == 0 and n("DontUnroll") == 3
// MUST: n("PeelCount") == 0 and n("DependencyLength.MaxIterations 2 9$") == 1
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_control_flow_attributes2 : require
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    [[unroll, dependency_length(2), max_iterations(9), peel_count(1)]] for (int i = 0; i < 4; i++) data[i] += data[i + 2];
    [[dont_unroll]] for (int i = 0; i < 4; i++) data[i] *= 3;
    for (int i = 0; i < 4; i++) data[i] ^= 5;
}
