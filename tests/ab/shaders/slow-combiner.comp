#version 450
// Stands in for the bundled kernel "combiner", with the constant for which working_clock.c charges more.
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data {
    uint data[];
};
void main() {
    data[gl_GlobalInvocationID.x] += SCALE;
}
