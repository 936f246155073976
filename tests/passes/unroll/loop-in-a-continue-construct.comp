// MUST: n("OpFunctionCall") == 0
// PASSES: inline,promote,unroll=1
// PASSES: default,unroll=1
// Unfolded, a last round ends in OpUnreachable, which a continue construct may not hold.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint advance(uint x) { [[unroll]] for (uint i = 0u; i < 2u; i++) x += data[1]; return x; }
void main() { for (uint i = 0u; i < data[9]; i = advance(i)) data[20u + i] = i; }
