#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// A constant of each kind, of which the first is the width of the workgroup.
#ifdef PLAIN
layout(local_size_x = 64, local_size_y = 8) in;
#else
layout(local_size_x_id = 0) in;
#endif
layout(constant_id = 1) const bool is_on = false;
layout(constant_id = 2) const float gain = 1;
layout(constant_id = 3) const double wide = 1;
layout(constant_id = 4) const int16_t small = 1s;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    data[gl_LocalInvocationIndex] = is_on ? gain : float(wide) * float(small);
}
