// DXC writes a function's `static const` array so. The second array takes two values, and is no table.
// MUST: n("OpVariable .* Function") == 0 and n("OpVariable .* Private") == 2 and code("OpPhi") <= 4
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint table[6], changing[2][18];
bool is_set = false;
uint look_up(uint x) {
    if (!is_set) {
        table = uint[](3u, 1u, 4u, 1u, 5u, 9u);
        is_set = true;
    }
    return table[x % 6u];
}
void main() {
    const uint row[18] = uint[](2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5, 9, 0, 4, 5, 2, 3);
    const uint other[18] = uint[](1, 4, 1, 4, 2, 1, 3, 5, 6, 2, 3, 7, 3, 0, 9, 5, 0, 4);
    uint x = data[1];
    changing = uint[][](row, other);
    for (uint i = 0u; i < data[4] % 8u; i++) {
        x = x * 33u + look_up(x) + changing[i & 1u][x % 18u];
        changing = uint[][](other, row);
    }
    data[0] = x;
}
