// A full bubble sort of 25: most of each round is indexing, which costs nothing once unrolled.
// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0 and code() < 1200
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint window[25];
    for (int i = 0; i < 25; i++) window[i] = data[i + 1] * 2654435761u;
    for (int pass = 0; pass < 24; pass++)
        for (int i = 0; i < 24 - pass; i++)
            if (window[min(i, 24)] > window[min(i + 1, 24)]) {
                uint larger = window[min(i, 24)];
                window[min(i, 24)] = window[min(i + 1, 24)];
                window[min(i + 1, 24)] = larger;
            }
    data[0] = window[12];
}
