// MUST: n("OpSwitch") == 1 and n("OpLoopMerge") == 1 and n("OpSpecConstantOp") >= 1
// PASSES: canonicalize-ids
// PASSES: default,canonicalize-ids
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint ROUNDS = 3;
layout(set = 0, binding = 0, std430) buffer Buf { uint data[]; };
uint advance(uint x) { return max(x * 3, data[2]); }
void main() {
    for (uint i = 0; i < ROUNDS + 1; i++) {
        switch (data[i]) {
        case 1: data[8] = advance(data[8]); break;
        case 2: data[9] += i; break;
        default: data[10] ^= i;
        }
    }
}
