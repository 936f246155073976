#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
// Each word is there for one verdict of oracle_test.c.
layout(buffer_reference) buffer Table {
    uint entries[];
};
struct Light {
    uint kind;
    float gain;
};
layout(push_constant) uniform Words {
    uvec2 address;
    uint divisor;
    uint rounds;
    uint bias;
    float scale;
    Light lights[2];
};
layout(constant_id = 0) const bool IS_LIT = true;
layout(location = 0) out uint result;
void main() {
    uint x = gl_VertexIndex / divisor + bias;
    for (uint i = 0u; i < rounds; i++)
        x = x * x + 1u;
    if (address.y != 0u)
        x += Table(address).entries[x];
    if (IS_LIT && lights[1].kind == 2u)
        x ^= uint(sin(float(x)) * lights[1].gain);
    result = x;
    gl_Position = vec4(float(gl_VertexIndex) / scale);
}
