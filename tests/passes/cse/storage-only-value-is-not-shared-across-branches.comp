// A 16-bit float without its arithmetic capability cannot pass through a phi, which the return would need.
// MUST: n("OpFunctionCall") == 0 and n("OpLoopMerge") == 0
// PASSES: default,unroll=1
#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint done, mode; float16_t result; };
layout(set = 0, binding = 1) readonly buffer Halves { float16_t halves[]; };
void sum() {
    float total = 0.0;
    [[unroll]] for (int i = 0; i < 2; i++) {
        total += float(halves[i]);
        if (total > 3.0) {
            if (mode == 9u)
                break;
            total *= total;
        }
        if (total < 0.0)
            return;
    }
    result = halves[0];
}
void main() {
    sum();
    done = 7u;
}
