// MUST: code("OpULessThan ") == 1 and code("OpUGreaterThan ") == 1 and code("OpSLessThan ") == 1
// MUST: code("OpUGreaterThanEqual") == 0 and code("OpULessThanEqual") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint zero = 0u, x = gl_LocalInvocationIndex, at = 8u * x;
    data[at] = uint(x < zero);
    data[at + 1u] = uint(x >= zero);
    data[at + 2u] = uint(zero > x);
    data[at + 3u] = uint(zero <= x);
    data[at + 4u] = uint(all(greaterThanEqual(uvec2(x, at), uvec2(zero))));

    // These can go either way.
    data[at + 5u] = uint(zero < x);
    data[at + 6u] = uint(x > zero);
    data[at + 7u] = uint(int(x) - 1 < int(zero));
}
