// MUST: n("OpVariable .* Function") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint words[100]; uint data[]; };
void main() {
    uint copy[100] = words;
    for (uint i = 0u; i < 3u; i++) words[data[0] % 100u] = copy[data[0] % 100u] + 1u;
}
