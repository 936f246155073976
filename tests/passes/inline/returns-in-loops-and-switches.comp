// MUST: n("OpFunctionCall") == 0 
// PASSES: inline
// PASSES: default
// A return leaves a switch within two loops; SPIR-V lets a branch leave only one of them.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint find(uint wanted) {
    for (uint i = 0u; i < data[3]; i++)
        for (uint j = 0u; j < data[4]; j++)
            switch ((i + j + wanted) % 5u) {
            case 0u: if (j > 1u) return i * 16u + j; break;
            case 1u: continue;
            case 2u: if (i == 2u) return 7u;
            default: wanted++;
            }
    return 99u;
}
void main() { data[0] = find(data[5]) + find(data[6]); }
