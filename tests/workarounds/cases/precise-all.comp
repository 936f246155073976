#version 450
// A driver that reassociates turns (small + big) - big into small.
// PASSES: precise-all
// DISPATCH: 0
// MUST: deco("OpFAdd|OpFSub|OpFMul|Fma", "NoContraction") == n("NoContraction") == 4
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    float small = float(data[1]), big = float(data[1000]) * 1e6;
    data[0] = uint((small + big) - big);
    data[9] = uint(fma(small, small, small));
}
