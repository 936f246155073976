// Writes scale * 10 + OFFSET, in whichever stage it is compiled for.
#version 460

#ifndef OFFSET
#define OFFSET 0
#endif
#ifndef BINDING
#define BINDING 0
#endif

#ifdef PLAIN
const uint scale = 3;
#else
layout(constant_id = 0) const uint scale = 3;
#endif

layout(binding = BINDING) buffer Output {
    uint result;
};

uint times_scale(uint value) {
    uint sum = 0;
    for (uint i = 0; i < scale; i++)
        sum += value;
    return sum;
}

void main() {
    result = times_scale(10) + OFFSET;
}
