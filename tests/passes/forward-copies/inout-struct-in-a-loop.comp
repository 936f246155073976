// MUST: n("OpVariable .* Function") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct State { uint seed; uint table[48]; };
layout(set = 0, binding = 1) uniform Start { uint rounds; State start; };
uint next(inout State state) {
    state.seed += state.table[state.seed % 48u];
    return state.seed;
}
void main() {
    State state = start;
    uint sum = 0u;
    state.seed += gl_LocalInvocationIndex;
    for (uint i = 0u; i < rounds % 7u + 2u; i++) sum ^= next(state);
    data[gl_LocalInvocationIndex] = sum;
}
