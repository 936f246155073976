// MUST: n("OpLoopMerge") == 0 and n("OpSwitch") == 0
// A break and a continue from within two branches leave no block behind.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint a[4] = uint[](data[1], data[2], data[3], data[4]);
    for (uint i = 0u; i < 4u; i++) {
        if (a[i] % 4u != 1u) {
            data[10] += a[i];
            if (a[i] % 4u == 3u) break;
            if (a[i] % 4u == 2u) continue;
            data[11] += i;
        }
        data[12] += a[i]++;
    }
    data[0] = a[0] + a[3];
}
