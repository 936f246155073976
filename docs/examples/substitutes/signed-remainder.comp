// Vulkan leaves the remainder of a negative number undefined without VK_KHR_maintenance8, and NVIDIA's driver
// then gives 255 for -1 % 768. Division has no such limit.
// Source: wgpu, https://github.com/gfx-rs/wgpu/pull/9674
#version 450

// The % of HLSL and WGSL, whose result has the sign of a.
int replace_OpSRem(int a, int b) { return a - b * (a / b); }

// The % of GLSL, whose result has the sign of b.
int replace_OpSMod(int a, int b) {
    int remainder = replace_OpSRem(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

void main() {}
