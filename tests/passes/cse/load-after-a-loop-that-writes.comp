// MUST: code("OpLoad") == 3
// The load in the loop sees the store of the round before, although that comes later in the text.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint sum = data[2];
    for (uint i = 0u; i < 3u; i++) { sum += data[2]; data[i + 1u] = sum; }
    data[0] = sum + data[2];
}
