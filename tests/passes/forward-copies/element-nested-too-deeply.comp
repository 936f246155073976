// MUST: n("OpVariable .* Function") >= 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
#define FIVE(i) [i][i][i][i][i]
#define FORTY(i) FIVE(i) FIVE(i) FIVE(i) FIVE(i) FIVE(i) FIVE(i) FIVE(i) FIVE(i)
#define WRAP(x) {{{{{x}}}}}
const uint element FORTY(1) = WRAP(WRAP(WRAP(WRAP(WRAP(WRAP(WRAP(WRAP(7u))))))));
void main() {
    uint copy[700] FORTY(1), zero = data[1] / 4096u % 2u * (data[2] & 1u) / 2u;
    for (uint i = 0u; i < 700u; i++) copy[i] = element;
    data[0] = copy[data[3] % 700u] FORTY(zero);
}
