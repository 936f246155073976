// The second word is row 0, column 1 of a matrix that is stored by rows. A whole number serves for a float.
// OPTIONS: --assume 0.0+4=3,0.0+32=0
// MUST: n("OpBranchConditional|OpAccessChain") == 0 and n("OpConstant .* 3$") == 1
#version 450
layout(location = 0) out float colour;
layout(binding = 0, row_major) uniform Block { mat2 weights; int is_off; };
void main() { colour = is_off != 0 ? sin(weights[0][1]) : weights[1][0]; }
