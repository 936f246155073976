// MUST: n("OpLoopMerge") == 0 and n("OpVariable .* Function") == 0
// Only the inner counter indexes the array, but its bound needs the outer one.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void order(inout uint v[5], int a) { uint low = min(v[a], v[a + 1]); v[a + 1] = max(v[a], v[a + 1]); v[a] = low; }
void main() {
    uint v[5];
    for (int i = 0; i < 5; i++) v[i] = data[i + 1] * 2654435761u;
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < 4 - pass; i++) order(v, i);
    data[0] = v[2];
}
