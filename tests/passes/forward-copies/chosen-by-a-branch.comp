// MUST: n("OpVariable .* Function") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Palette { uint count; uint colours[40]; };
layout(set = 0, binding = 1) uniform Palettes { uint pick; Palette day, night, others[3]; };
Palette either(uint x) {
    if (x > 1u) return night;
    return others[pick % 3u];
}
void main() {
    uint id = gl_LocalInvocationIndex, x = data[id] % 40u;
    uint chosen[40] = id == 2u ? day.colours : night.colours;
    Palette replaced = day, perhaps;
    if (id > 0u) replaced = others[1];
    if (id > 2u) replaced = night;
    if (id == 1u) perhaps = night;
    uint sum = chosen[x] + 7u * replaced.colours[x] + 3u * (id == 1u ? perhaps.colours[x] : 0u);
    data[id] = sum + 5u * either(id).colours[x];
}
