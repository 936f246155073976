// A shader with a bug, for trying `vkhone bisect`. Its buffer starts as word[i] = i, so it reads table[9],
// past the end, and gets 10. On a driver that clamped indices it would get table[3], which is 4.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data {
    uint result, table[4], rest[];
};
void main() {
    result = table[rest[4]];
}
