// The descriptor index is uniform only within the loop, so the one load must stay there.
// MUST: n("OpAccessChain") == 3 and in_loop_merge_block("OpLoad") == 0
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Material { uint colour, gloss; };
layout(set = 0, binding = 1) uniform Materials { Material material; } materials[8];
void main() {
    uint wanted = data[1] & 7u;
    Material mine;
    for (;;) {
        uint first = subgroupBroadcastFirst(wanted);
        if (first == wanted) {
            mine = materials[first].material;
            break;
        }
    }
    data[0] = mine.colour + mine.gloss;
}
