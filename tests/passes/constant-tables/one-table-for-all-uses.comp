// MUST: n("OpVariable .* Function") == 0 and n("OpVariable .* Private %") == 1 and code("OpStore") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
const uint primes[6] = uint[](2u, 3u, 5u, 7u, 11u, 13u);
uint prime(uint i) { return primes[i % 6u]; }
void main() {
    uint x = 0u;
    for (uint i = 0u; i < data[5]; i++) x += prime(i) * prime(x);
    data[0] = x;
}
