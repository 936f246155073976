#version 450
// Every byte value is unpacked, and a ramp from -1.3 to 1.3 is packed.
// PASSES: expand-pack-4x8
// SAME: --buffer
// DISPATCH: same
// MUST: n("ack.norm4x8") == 0
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint i = data[gl_LocalInvocationIndex];
    uint bytes = 0x03020100 + i * 0x04040404;
    vec4 ramp = (vec4(0, 1, 2, 3) + 4 * i) / 97 - 1.3;
    data[64 + i] = packUnorm4x8(ramp);
    data[128 + i] = packSnorm4x8(ramp);
    vec4 unsigned_values = unpackUnorm4x8(bytes), signed_values = unpackSnorm4x8(bytes);
    for (int j = 0; j < 4; j++) {
        data[256 + 4 * i + j] = uint(round(unsigned_values[j] * 255 * 64));
        data[512 + 4 * i + j] = uint(int(round(signed_values[j] * 127 * 64)));
    }
}
