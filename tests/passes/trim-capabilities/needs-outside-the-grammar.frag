// The grammar ties none of these to an instruction or an enumerant.
// MUST: n("OpCapability (Float64|Int64|Int64Atomics|Image1D|ImageBuffer|ImageCubeArray|SampledCubeArray)$") == 7
// MUST: n("OpCapability (StorageImageMultisample|ImageMSArray|StorageImage(Read|Write)WithoutFormat)$") == 4
// MUST: n("OpCapability (RuntimeDescriptorArray|SampledImageArrayNonUniformIndexing|InterpolationFunction)") == 3
// MUST: n("OpCapability (StorageInputOutput16|StoragePushConstant16|StorageBuffer8BitAccess)$") == 3
// PASSES: trim-capabilities
// PASSES: default,remove-unused-resources,trim-capabilities
#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_image_load_formatted : require
layout(binding = 0) buffer Buf { uint64_t count; double scale; uint8_t index; };
layout(binding = 1) uniform image1D line;
layout(binding = 2, r32f) uniform imageBuffer texels;
layout(binding = 3, r32f) uniform imageCubeArray cubes;
layout(binding = 4, r32f) uniform image2DMSArray layers;
layout(binding = 5) uniform samplerCubeArray skies[];
layout(push_constant) uniform Push { float16_t bias; };
layout(location = 0) in vec4 place;
layout(location = 1) in float16_t weight;
layout(location = 0) out vec4 colour;
void main() {
    atomicAdd(count, 1ul);
    imageStore(line, 0, imageLoad(line, 1) + imageLoad(texels, 0) + imageLoad(cubes, ivec3(0)));
    colour = texture(skies[nonuniformEXT(uint(index))], interpolateAtCentroid(place));
    colour += imageLoad(layers, ivec3(0), 1) * float(scale) * float(weight) + float(bias);
}
