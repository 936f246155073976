// The key's last store has a dynamic index, and the accesses that become constant pay for its selects.
// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint id = gl_LocalInvocationIndex, v[16];
    for (int i = 0; i < 16; i++) v[i] = data[id + i + 4] * 2654435761u;
    for (int i = 1; i < 16; i++) {
        uint key = v[i];
        int j = i - 1;
        for (; j >= 0 && v[j] > key; j--) v[j + 1] = v[j];
        v[j + 1] = key;
    }
    data[id] = v[7] + 3u * v[0] + 5u * v[15];
}
