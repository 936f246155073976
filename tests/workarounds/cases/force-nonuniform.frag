#version 450
// PASSES: force-nonuniform
// TARGET: vulkan1.0
// SAME: --seeds 8
// MUST: n("OpCapability .*ArrayNonUniformIndexing") == 7 and n("SPV_EXT_descriptor_indexing") == 1
// MUST: arg_deco("OpImageSampleImplicitLod", "NonUniform") == 3 and n("OpImageSampleImplicitLod") == 4
// MUST: arg_deco("OpImageFetch|OpImageRead|OpAtomicIAdd", "NonUniform") == 5
layout(binding = 0) uniform sampler2D combined[4];
layout(binding = 1) uniform texture2D textures[4];
layout(binding = 2) uniform sampler plain;
layout(binding = 3) uniform Uniforms { vec4 tint; } uniforms[4];
layout(binding = 4) buffer Counters { uint count; } counters[4];
layout(binding = 5, rgba8) uniform image2D images[4];
layout(binding = 6) uniform samplerBuffer texels[4];
layout(binding = 7, rgba8) uniform imageBuffer storage_texels[4];
layout(binding = 8, input_attachment_index = 0) uniform subpassInput attachments[4];
layout(location = 0) flat in int pick;
layout(location = 0) out vec4 colour;
vec4 inner(sampler2D image) { return texture(image, vec2(0.25)); }
vec4 outer(sampler2D image) { return inner(image); }
void main() {
    int i = pick & 3;
    colour = texture(combined[i], vec2(0)) + texture(combined[2], vec2(0)) + outer(combined[3 - i]) +
             texture(sampler2D(textures[i], plain), vec2(0)) + uniforms[i].tint +
             atomicAdd(counters[i].count, 1) + imageLoad(images[i], ivec2(0)) + texelFetch(texels[i], 0) +
             imageLoad(storage_texels[i], 0) + subpassLoad(attachments[i]);
}
