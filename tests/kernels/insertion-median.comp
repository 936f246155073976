#version 450
// A median by insertion sort, whose last store in each round keeps a dynamic index.
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data {
    uint data[];
};
void main() {
    uint id = gl_GlobalInvocationID.x, v[15];
    for (int i = 0; i < 15; i++) {
        uint key = data[4194304u + id + 1024u * i] * 2654435761u;
        int j = i - 1;
        for (; j >= 0 && v[j] > key; j--)
            v[j + 1] = v[j];
        v[j + 1] = key;
    }
    data[id] = v[7];
}
