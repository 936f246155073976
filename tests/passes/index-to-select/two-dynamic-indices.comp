// MUST: n("OpVariable .* Function") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Cell { uint count; float weight; };
void main() {
    Cell grid[2][3];
    for (int i = 0; i < 6; i++) grid[i / 3][i % 3] = Cell(data[i], 0.5);
    grid[data[1] % 2u][data[2] % 3u].count += 10u;
    Cell cell = grid[data[3] % 2u][data[5] % 3u];
    data[0] = cell.count + uint(cell.weight * 4.0);
}
