#version 450
// A struct that holds arrays, passed by value through two functions.
layout(local_size_x = 256) in;
struct Palette {
    uint count;
    uvec2 ramps[48];
    uint keys[32];
};
layout(set = 0, binding = 0) buffer Data {
    Palette palette;
    uint data[];
};
uint ramp(Palette p, uint x) {
    uvec2 ends = p.ramps[x % 48u];
    return ends.x + (ends.y ^ x);
}
uint tint(Palette p, uint x) {
    return ramp(p, x >> 3) * 31u + p.keys[x & 31u] + p.count;
}
void main() {
    uint id = gl_GlobalInvocationID.x, x = data[id];
    for (uint i = 0u; i < 6u; i++)
        x = tint(palette, x);
    data[id] = x;
}
