// MUST: n("OpStore") == 6
// Between each load and its store lies a write that may alias, a barrier, or a change of index.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint word;
void main() {
    uint old = data[1];
    data[data[2] % 2u] = 77u;
    data[1] = old;
    word = old;
    barrier();
    old = word;
    barrier();
    word = old;
    data[4] = data[5];
    data[6] = word;
}
