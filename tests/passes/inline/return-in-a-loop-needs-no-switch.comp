// MUST: n("OpFunctionCall") == 0 and n("OpSwitch") == 0
// The return breaks with a flag, and the test of the flag is a guard clause. Some drivers run a switch with
// breaks as one more loop.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint find(uint wanted) {
    for (uint i = 0u; i < data[9]; i++)
        if (data[i] == wanted) return i;
    return data[20];
}
void main() { data[0] = find(data[5]); }
