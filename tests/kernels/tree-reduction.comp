#version 450
// A counter that shifts, and an inner bound that depends on it.
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data {
    uint data[];
};
void main() {
    uint id = gl_GlobalInvocationID.x, total = 0u;
    for (uint tile = 0u; tile < 8u + (data[4194304] & 1u); tile++) {
        uint v[32];
        for (uint i = 0u; i < 32u; i++)
            v[i] = (data[id] + tile) * (2u * i + 1u);
        for (uint stride = 16u; stride > 0u; stride >>= 1)
            for (uint i = 0u; i < stride; i++)
                v[i] = v[i] * 3u + (v[i + stride] >> 1);
        total ^= v[0];
    }
    data[id] = total;
}
