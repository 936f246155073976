// MUST: n("OpFunctionCall") > 0 and code() < 1500 and n("OpIMul") > 1
// Inlining everything would make 4,096 copies of f0. Some calls stay, and the others go.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
#define LEVEL(f, g) uint f(uint x) { return g(g(x) + 1u); }
uint f0(uint x) { return (x ^ (x >> 7)) * 33u; }
LEVEL(f1, f0) LEVEL(f2, f1) LEVEL(f3, f2) LEVEL(f4, f3) LEVEL(f5, f4) LEVEL(f6, f5)
LEVEL(f7, f6) LEVEL(f8, f7) LEVEL(f9, f8) LEVEL(f10, f9) LEVEL(f11, f10) LEVEL(f12, f11)
void main() { data[0] = f12(data[1]); }
