// MUST: debug() == 0
// PASSES: strip-debug
// PASSES: default,strip-debug
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() { uint named = data[1]; data[0] = named; }
