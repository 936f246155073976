#version 450
// A fixed-function colour combiner, as an emulator's ubershader has: push constants say what each stage does.
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data {
    uint data[];
};
layout(push_constant) uniform Material {
    uint frame;
    uint width;
    uint stage_count;
    uint stages[4];
};
ivec4 texel(uvec2 at) {
    uint bits = data[4194304u + (at.y & 255u) * 256u + (at.x & 255u)] * 2654435761u;
    return ivec4(uvec4(bits) >> uvec4(0, 8, 16, 24) & 255u);
}
ivec4 source(uint choice, uvec2 at, ivec4 previous) {
    switch (choice & 7u) {
    case 0u:
        return previous;
    case 1u:
        return texel(at);
    case 2u:
        return (texel(at) + texel(at + uvec2(1, 0)) + texel(at + uvec2(0, 1)) + texel(at + 1u)) >> 2;
    case 3u:
        return texel(at + uvec2(previous.xy >> 4));
    case 4u:
        return ivec4(at.xyxy + frame & 255u);
    case 5u:
        return previous.wwww;
    case 6u:
        return ivec4(128);
    default:
        return ivec4(0);
    }
}
ivec4 combine(uint operation, ivec4 a, ivec4 b, ivec4 c) {
    switch (operation & 3u) {
    case 0u:
        return a * (256 - c) + b * c >> 8;
    case 1u:
        return a + (b * c >> 8);
    case 2u:
        return a - (b * c >> 8);
    default:
        return a.x > b.x ? c : a;
    }
}
void main() {
    uint pixel = gl_GlobalInvocationID.x;
    uvec2 at = uvec2(pixel % width, pixel / width);
    ivec4 color = ivec4(255);
    for (uint i = 0u; i < min(stage_count, 4u); i++) {
        uint stage = stages[i];
        ivec4 a = source(stage, at, color), b = source(stage >> 4, at, color), c = source(stage >> 8, at, color);
        color = clamp(combine(stage >> 12, a, b, c), 0, 255);
    }
    data[pixel] += uint(color.r | color.g << 8 | color.b << 16 | color.a << 24);
}
