// MUST: code("OpFAdd") == 3 and code("OpFMul") == 1 and code("OpFSub") == 1
// Zeros have signs, and infinities and NaNs exist, so only x * 1 goes. Nothing is regrouped.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    float x = float(data[5]), zero = 0.0, one = 1.0;
    data[0] = floatBitsToUint(x + zero);
    data[1] = floatBitsToUint(x * zero);
    data[2] = floatBitsToUint(x - x);
    data[3] = floatBitsToUint(x * one);
    data[4] = floatBitsToUint((x + 0.1) + 0.2);
}
