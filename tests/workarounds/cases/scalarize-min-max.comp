#version 450
// PASSES: scalarize-min-max
// SAME: --buffer
// DISPATCH: same
// MUST: n("[FSU](Min|Max|Clamp) ") == 3 * 3 + 3 * 2 + 3 * 4 + 1
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    vec3 f = vec3(data[1], data[9], data[5]) - 4;
    ivec2 s = ivec2(data[2], data[20]) - 7;
    uvec4 u = uvec4(data[3], -data[4], data[30], data[8]);
    f = min(f, f.zxy) + 10 * max(f, 2) + 100 * clamp(f, -1, 2);
    s = min(s, s.yx) + 10 * max(s, 2) + 100 * clamp(s, -1, 2);
    u = min(u, u.wzyx) + 10 * max(u, 5) + 100 * clamp(u, 4, 9);
    for (int i = 0; i < 12; i++)
        data[i] = i < 3 ? floatBitsToUint(f[i]) : i < 5 ? s[i - 3] : u[min(i - 5, 3)];
}
