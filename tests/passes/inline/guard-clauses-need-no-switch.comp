// MUST: n("OpFunctionCall") == 0 and n("OpSwitch") == 0
// What follows each early return moves into the other arm.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint classify(uint x) {
    if (x < 2u) return data[10];
    data[11] = x;
    if (x < 9u) return data[12];
    return data[13] + x;
}
void main() { data[0] = classify(data[5]); }
