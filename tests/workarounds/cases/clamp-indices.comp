#version 450
// PASSES: clamp-indices
// RUN: --buffer
// BEFORE: beyond the buffer
// DISPATCH: 30 10 20 4 8 1023 0 12 9
layout(constant_id = 0) const int size = 3;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    int far = int(data[100]), negative = -int(data[3]), near = int(data[1]);
    uint values[3] = uint[](10, 20, 30), sized[size];
    uvec4 vector = uvec4(1, 2, 3, 4);
    mat2 matrix = mat2(5, 6, 7, 8);
    for (int i = 0; i < size; i++)
        sized[i] = 10 + i;
    uint last = data[far * far], first = data[negative];
    data[0] = values[far];
    data[1] = values[negative];
    data[2] = values[near];
    data[3] = (vector + first)[far];
    data[4] = uint(matrix[far][far]);
    data[5] = last;
    data[6] = first;
    data[7] = sized[far];
    vector[far] = 9;
    data[8] = vector.w;
}
