// MUST: n("OpFunctionCall") == 0 and code("OpIMul") == 1
// OPTIONS: --spec 0=2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(constant_id = 0) const uint MODE = 0u;
uint effect(uint x) { return (x ^ (x >> 3)) * 2654435761u; }
void main() {
    uint x = data[1];
    if (MODE == 0u) x = effect(effect(x));
    if (MODE == 1u) x = effect(x + 1u) + effect(x + 2u);
    if (MODE == 2u) x = effect(x + 3u);
    data[0] = x;
}
