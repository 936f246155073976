// MUST: code("OpStore") == 1 and code("OpLabel") == 1 and n("= OpFunction ") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint unused(uint x) { return x * x; }
void main() {
    uint never_read[40], t = 0u;
    never_read[data[1]] = 5u;
    if (data[2] > 1u) t = unused(data[3]);
    for (uint i = 0u; i < data[9]; i++) t += i;
    data[0] = 1u;
    data[0] = 2u;
}
