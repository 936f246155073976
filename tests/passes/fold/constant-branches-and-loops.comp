// MUST: code("OpLabel") == 1 and code("OpStore") == 3
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint mode = 2u;
    if (mode > 5u) data[9] = 1u;
    switch (mode) { case 1u: data[8] = 1u; case 2u: data[0] = 2u; case 3u: data[1] = 3u; break; default: data[7] = 4u; }
    do { data[2] = 5u; } while (mode == 0u);
}
