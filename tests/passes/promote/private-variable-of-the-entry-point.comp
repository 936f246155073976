// MUST: n("OpVariable .* Private") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint state;
uint next() { return state = state * 5u + 1u; }
void main() { state = data[3]; data[0] = next() + next(); }
