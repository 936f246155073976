// The index has the type of the counter already.
// PASSES: default,-fold
// MUST: n("OpVariable .* Function") == 0 and code("OpBitcast") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Source { uint source[700]; };
void main() {
    uint copy[700];
    for (uint i = 0u; i < 700u; i++) copy[i] = source[i];
    data[0] = copy[data[1] % 700u];
}
