// MUST: n("OpSwitch") == 0 and n("OpTypeBool") == 1 and n("OpConstantTrue") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint scatter(uint kind, uint x) {
    switch (kind) {
    case 0u:
        return x / data[5];
    case 1u:
    case 7u:
        return x % data[6];
    case 2u:
        x /= data[7];
        break;
    }
    return x / data[8];
}
void main() {
    for (uint i = 0u; i < data[9] % 9u; i++)
        data[10u + i] = scatter(i, data[i]);
}
