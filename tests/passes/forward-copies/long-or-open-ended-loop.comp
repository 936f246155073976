// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Light { uvec2 place; uint colour; bool on; };
layout(set = 0, binding = 1) uniform Scene { int count; uvec4 lights[300]; };
void main() {
    uint id = gl_LocalInvocationIndex, x = data[id] % 300u, some[64];
    Light all[300];
    for (int i = 0;; i++) {
        if (i < 300) {
            all[i].place = lights[299 - i].xy;
            all[i].colour = lights[i].z;
            all[i].on = lights[i / 2].w != 0u;
            continue;
        }
        break;
    }
    int filled = count % 32 + 2;
    for (int i = 0; i < filled; i++) some[i] = data[i + 4];
    Light light = all[x];
    uint sum = light.place[id & 1u] + 3u * all[7].colour + uint(light.on);
    data[id] = int(id) < filled ? sum + some[id] : sum;
}
