// MUST: n("OpLoopMerge .* Unroll") == 1
// The loop and its hint both stay.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint x = data[9];
    [[unroll]] for (uint i = 0u; i < 3u; i++) x = x * x + i;
    data[0] = x;
}
