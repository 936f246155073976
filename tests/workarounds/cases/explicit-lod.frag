#version 450
// Each FIXED sample must become what the second definition says, and every other must stay.
// PASSES: explicit-lod
// LIKE: -DEXPECTED
// MUST: n("ImplicitLod") == 7 and n("ExplicitLod") == 8
#extension GL_ARB_sparse_texture_clamp : require
#ifndef EXPECTED
#define FIXED(before, after) before
#else
#define FIXED(before, after) after
#endif
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform sampler2DShadow shadow;
layout(binding = 2) uniform Settings { int taps; };
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int material;
layout(location = 0) out vec4 colour;
vec4 called_by_some() { return FIXED(texture(image, uv * 2), textureLod(image, uv * 2, 0)); }
vec4 called_by_all() { return texture(image, uv * 3); }
void main() {
    colour = texture(image, uv);
    if (uv.x > 0) {
        colour += FIXED(texture(image, uv), textureLod(image, uv, 0));
        colour += FIXED(textureOffset(image, uv, ivec2(1), 2), textureLodOffset(image, uv, 0, ivec2(1)));
        colour += FIXED(textureOffsetClampARB(image, uv, ivec2(1), 3, 2), textureLodOffset(image, uv, 3, ivec2(1)));
        colour += FIXED(textureProj(image, uv.xyx), textureProjLod(image, uv.xyx, 0));
        colour += FIXED(texture(shadow, uv.xyx), textureLod(shadow, uv.xyx, 0));
        colour += called_by_some();
    }
    colour += texture(image, uv.yx) + called_by_all();
    for (int i = 0; i < (taps & 3); i++)
        colour += texture(image, uv + i);
    if (material > 0)
        colour += texture(image, -uv);
    for (int i = 0; i < 3; i++) {
        colour += FIXED(texture(image, uv - i), textureLod(image, uv - i, 0));
        if (colour.a > 1)
            break;
    }
    colour += texture(image, uv * 5);
    if (uv.y > 1000)
        discard;
    colour += texture(image, uv * 6);
    if (uv.y > 0)
        return;
    colour += FIXED(texture(image, uv * 7), textureLod(image, uv * 7, 0));
}
