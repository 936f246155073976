// MUST: n("OpLoopMerge") == 1 and n("OpVariable .* Function") == 0 and n("OpSwitch") == 0
// The short loops go, and the long one around them stays.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint best[4] = uint[](~0u, ~0u, ~0u, ~0u);
    for (uint p = 0u; p < 100u; p++) {
        uint d = data[p] * 2654435761u;
        int i = 3;
        if (d >= best[3]) continue;
        for (; i > 0 && best[i - 1] > d; i--) best[i] = best[i - 1];
        best[i] = d;
    }
    data[0] = best[0] ^ best[3];
}
