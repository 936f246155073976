// A shader for each stage that is much shorter once its mode is known.
#version 460

#ifdef ARRAY
layout(binding = 0) uniform Block {
    uint mode;
} blocks[1];
#define mode blocks[0].mode
#else
layout(push_constant) uniform Push {
    uint mode;
};
#endif

uint work(uint x) {
    for (uint i = 0; i < mode % 8; i++) {
        if (mode == 1)
            x = x * x / mode + 3;
        else if (mode == 2)
            x ^= x >> 3;
        else
            x = uint(abs(sin(x) * cos(x + i)) * 1000) / (mode + x);
    }
    return x;
}

#if defined(COMPUTE)
layout(local_size_x_id = 0) in;
layout(binding = 1) buffer Output {
    uint result;
};

void main() {
    atomicAdd(result, work(gl_GlobalInvocationID.x));
}
#elif defined(VERTEX)
layout(location = 0) flat out uint seed;

void main() {
    seed = work(gl_VertexIndex);
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1);
}
#else
layout(location = 0) flat in uint seed;

void main() {
    if ((work(uint(gl_FragCoord.x)) + seed) % 3 == 0)
        discard;
}
#endif
