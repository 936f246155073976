// Without values to freeze, no guard appears and both blocks are read.
// MUST: n("OpUDiv") == n("OpFMul") == 1 and n("OpBranchConditional") == 0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Settings { float scale; };
layout(push_constant) uniform Push { uint divisor; };
void main() { data[0] = floatBitsToUint(float(data[1] / max(divisor, 1)) * scale); }
