// MUST: n("OpVariable .* Function") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Cascades { uint near[40], middle[40], far[2][40]; };
void main() {
    uint id = gl_LocalInvocationIndex, cascade[40];
    if (id < 2u) {
        if (id + 1u != 2u) cascade = near; else cascade = middle;
    } else if (id * id == 4u) {
        cascade = far[1];
    } else {
        cascade = far[id & 0u];
    }
    data[id] = cascade[data[id] % 40u];
}
