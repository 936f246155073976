#version 450
// The index is a constant only once the optimizer has promoted it.
// PASSES: clamp-indices
// DISPATCH: 3
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint values[2] = uint[](data[2], data[3]);
    int index = 7;
    data[0] = values[index];
}
