// Only some values of the push constant make it read the rest of one block, or the other block at all.
#version 460

layout(push_constant) uniform Push {
    uint mode;
};
layout(binding = 0) buffer Output {
    uint result;
};
layout(binding = 1) uniform Short {
    uint factor;
    uvec4 rest;
};
layout(binding = 2) uniform Optional {
    uint extra;
};

void main() {
    uint sum = mode * factor;
    if (mode == 8)
        sum += rest.x;
    if (mode == 9)
        sum += extra;
    result = sum;
}
