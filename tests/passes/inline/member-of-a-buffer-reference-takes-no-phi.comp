// MatrixStride belongs to the member, so a driver loses it if the pointer to `matrix` passes through a phi.
// MUST: n("OpPhi") > 0 and phis_of("OpAccessChain") == 0
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, std430) buffer Transform { mat4 matrix; };
layout(push_constant) uniform Constants { Transform transform; };
layout(set = 0, binding = 0) buffer Data { uint first, second; vec4 position; mat4 copy; };
void apply() {
    do {
        if (second == 1u)
            return;
        position += transform.matrix * position;
        if (first > 4u) {
            if (second == 9u)
                break;
            second++;
        }
        second++;
    } while (false);
    copy = transform.matrix;
}
void main() {
    apply();
    first = 7u;
}
