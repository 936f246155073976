// The index of a descriptor may be anything in the arm that is not taken, which a driver may run if it is short.
// MUST: n("OpVariable .* Function") == 1
#version 460
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Material { uint weights[40]; } materials[4];
void main() {
    uint pick = data[1], x = data[2] % 40u, any[40], known[40];
    if (pick < 4u) any = materials[pick].weights; else any = materials[0].weights;
    if (pick < 2u) known = materials[1].weights; else known = materials[2].weights;
    data[0] = any[x] + known[x];
}
