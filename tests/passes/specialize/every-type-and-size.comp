// MUST: n("OpSpecConstant|SpecId") == 0 and code("OpLabel") == 1 and n("OpVariable .* Function") == 0
// MUST: n("BuiltIn WorkgroupSize") == 1
// OPTIONS: --spec 0=true --spec 1=3 --spec 2=0.5 --spec 4=2
// The array's size follows its constant, so its loop unrolls. Constant 3 takes its default.
#version 450
layout(local_size_x_id = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(constant_id = 0) const bool ENABLED = false;
layout(constant_id = 1) const int COUNT = 1;
layout(constant_id = 2) const float SCALE = 1.0;
layout(constant_id = 3) const uint BIAS = 9u;
const ivec2 RANGE = ivec2(COUNT, COUNT * 2);
void main() {
    uint a[COUNT + 1];
    for (int i = 0; i <= COUNT; i++) a[i] = data[10 + i] + BIAS;
    if (ENABLED) data[gl_LocalInvocationIndex] = uint(float(a[COUNT] + RANGE.y) * SCALE) + gl_WorkGroupSize.x;
}
