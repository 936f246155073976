// MUST: n("OpVariable .* Function") == 0 and n("OpLoad .* Aligned 4") == 1 and n("OpSelect ") == 1
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(buffer_reference) buffer Table { uint rows[80]; };
layout(push_constant) uniform Constants { Table table; };
void main() {
    uint copy[80] = table.rows;
    data[0] = copy[data[1]];
}
