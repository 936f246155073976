// Work in proportion to ROUNDS * SCALE, which no compiler can shorten. The result ignores SCALE.
layout(constant_id = 0) const uint ROUNDS = 1u;
layout(set = 0, binding = 0) buffer Data {
    uint data[];
};
#ifndef SCALE
#define SCALE 100u
#endif
uint work(uint x) {
    uint zero = data[4095], noise = x;
    for (uint i = 0u; i < ROUNDS * SCALE / 100u + zero; i++)
        noise = (noise ^ noise >> 7) * 2654435761u + i;
    return x * 3u + 1u + (noise & zero);
}
