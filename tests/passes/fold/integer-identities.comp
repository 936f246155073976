// MUST: code("OpIAdd") == 1 and code("OpIMul|OpISub|OpBitwise|OpShift|OpUDiv") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint x = data[5], zero = 0u, one = 1u;
    data[0] = ((((x + zero) * one | zero) << zero) / one + (x - x) + (x ^ x) + 3u) + 4u;
}
