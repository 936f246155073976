// As translators write Direct3D's registers: a counter shares its vector with data, and with other counters.
// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint id = gl_LocalInvocationIndex, v[36];
    ivec4 r = ivec4(0, 0, data[id], 0);
    for (; r.y < 6; r.y++)
        for (r.x = 0; r.x < 6; r.x++) {
            r.z = r.z * 31 + r.x;
            v[r.y * 6 + r.x] = uint(r.z);
        }
    vec2 f = vec2(intBitsToFloat(0), float(id));
    for (; floatBitsToInt(f.x) < 35; f.x = intBitsToFloat(floatBitsToInt(f.x) + 1))
        v[floatBitsToInt(f.x) + 1] ^= v[floatBitsToInt(f.x)] >> 1;
    data[id] = v[35] + uint(f.y);
}
