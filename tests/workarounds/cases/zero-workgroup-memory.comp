#version 450
// PASSES: zero-workgroup-memory
// RUN: --buffer
// BEFORE: undefined
// DISPATCH: 7 7 7 7 7 7 6
// MUST: n("BuiltIn LocalInvocationIndex") == 1
layout(local_size_x_id = 0, local_size_x = 3, local_size_y = 2) in;
layout(constant_id = 1) const int rows = 5;
layout(binding = 0) buffer Data { uint data[]; };
struct Cell { uvec2 pair; bool flag; mat2 matrix; uint tail[3]; };
shared Cell cells[rows][4];
shared uint single, unused;
void main() {
    uint all = single;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < 4; j++)
            all |= cells[i][j].pair.y | uint(cells[i][j].flag) | floatBitsToUint(cells[i][j].matrix[1].x) |
                   cells[i][j].tail[0] | cells[i][j].tail[2];
    data[gl_LocalInvocationIndex] = all + 7;
}
