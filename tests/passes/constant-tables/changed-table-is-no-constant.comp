// MUST: n("OpVariable .* Private") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint table[4] = uint[](3u, 1u, 4u, 1u);
    if (data[3] > 1u) table[2] = 9u;
    data[0] = table[data[2]];
}
