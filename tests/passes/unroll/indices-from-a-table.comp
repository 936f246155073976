// MUST: n("OpVariable .* (Function|Private)") == 0 and code("OpSelect") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
const ivec2 network[9] = ivec2[](ivec2(0, 3), ivec2(1, 4), ivec2(0, 2), ivec2(1, 3), ivec2(0, 1), ivec2(2, 4),
                                 ivec2(1, 2), ivec2(3, 4), ivec2(2, 3));
void main() {
    uint id = gl_LocalInvocationIndex, v[5];
    for (int i = 0; i < 5; i++) v[i] = data[id + i + 4] * 2654435761u;
    for (int i = 0; i < 9; i++) {
        ivec2 pair = network[i];
        uint low = min(v[pair.x], v[pair.y]);
        v[pair.y] = max(v[pair.x], v[pair.y]);
        v[pair.x] = low;
    }
    data[id] = v[2];
}
