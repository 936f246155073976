// Each unrolled round has its own `made`, and the loop may be left in any round.
// MUST: n("OpLoopMerge") == 0
// PASSES: default,unroll=1
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint[4] make(uint seed) {
    uint made[4] = uint[](1u, 2u, 3u, 4u);
    made[seed & 3u] = seed;
    return made;
}
void main() {
    uint x = data[1], k = 0u, last[4];
    [[unroll]] do
        last = make(x + k);
    while (++k < 3u && (x & k) == 0u);
    data[0] = last[0] + 3u * last[1];
}
