// MUST: n("OpVariable .* Function") == 0 and n("OpLoad") == 3
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Light { vec4 position; bool on; uint kind; };
layout(set = 0, binding = 1) uniform Scene { Light lights[40]; };
uint kind_of(Light all[40], uint i) { return all[i].on ? all[i].kind : 0u; }
void main() {
    data[0] = kind_of(lights, data[1] % 40u);
}
