#version 450
// An index is in range or not by the length that the shader is told, however large both are.
// PASSES: clamp-indices
// SAME: --seeds 2
layout(binding = 0) buffer Data { uint first; uint data[]; };
void main() { data[100000 + (first & 1u)] = first; }
