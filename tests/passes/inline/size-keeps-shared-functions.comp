// MUST: n("OpFunctionCall") == 3 and n("= OpFunction ") == 2
// PASSES: size
// For size, a function is inlined only if it is called once or is no larger than a call.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint mix_bits(uint x) { for (uint i = 0u; i < data[9]; i++) x = (x ^ (x >> 7)) * 33u + data[i]; return x; }
uint once(uint x) { return mix_bits(x) + mix_bits(x + 1u); }
void main() { data[0] = mix_bits(once(data[1])); }
