// MUST: n("OpSwitch") == 0 and n("OpConstantTrue") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint octant(uint which, uint x) {
    switch (which) {
    case 0u: return x + data[1];
    case 1u: return x - data[2];
    case 2u: return x * data[3];
    case 3u: return x ^ data[4];
    case 4u: return x | data[5];
    case 5u: return x & data[6];
    case 6u: return min(x, data[7]);
    case 7u: return max(x, data[8]);
    }
    return x;
}
void main() {
    for (uint i = 0u; i < 9u + data[9] % 2u; i++)
        data[10u + i] = octant(i, data[i]);
}
