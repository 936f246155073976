// Reads words in every way that has an offset of its own. The application fills each with its number.
#version 460
#ifdef NARROW
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_ARB_gpu_shader_int64 : require
#endif

layout(push_constant) uniform Push {
    uint mode, round;
};

layout(binding = 0) uniform Block {
    uint first;
    uint unread;
    uint only_in_mode_1;
#ifdef NARROW
    layout(offset = 16) float16_t half_float;
    int16_t short_int;
    layout(offset = 21) uint8_t byte;
    uint64_t wide;
#endif
    layout(offset = 32) uvec2 table[8];
    layout(row_major) mat2 rows;
#ifdef NARROW
    layout(offset = 192) f16vec2 half_floats;
    i16vec2 short_ints;
    u8vec4 bytes;
#endif
};

#if defined(COMPUTE)
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(binding = 1) buffer Output {
    uint result;
};

void main() {
    uint sum = first + round + table[mode].y + table[mode + 4].y + floatBitsToUint(rows[1][0]);
    if (mode == 1)
        sum += only_in_mode_1;
#ifdef NARROW
    sum += uint(float(half_float)) + uint(int(short_int)) + uint(byte) + uint(wide >> 20);
    uvec4 lanes = uvec4(vec2(half_floats), ivec2(short_ints)) + uvec4(bytes);
    sum += lanes.x + lanes.y + lanes.z + lanes.w;
#endif
    atomicAdd(result, sum);
}
#elif defined(VERTEX)
void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;
    gl_Position = vec4(corner, first == 0 ? 1 : 0, 1);
}
#else
// The derivative calls for helper invocations.
void main() {
    if (dFdx(gl_FragCoord.x) * gl_FragCoord.y > 16 * mode + table[mode].x % 2)
        discard;
    if (mode == 77 && (round > 5 || unread > 5)) // never
        discard;
}
#endif
