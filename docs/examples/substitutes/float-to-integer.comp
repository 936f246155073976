// Direct3D clamps a float that is too large for an integer, and makes NaN zero. Vulkan leaves both undefined.
// Source: DXVK, LowerFtoI in src/dxvk/dxvk_shader.h, which dxvk_device.cpp sets for every driver but RADV
#version 450

int replace_OpConvertFToS(float x) {
    if (isnan(x))
        return 0;
    return x >= 2147483648.0 ? 0x7fffffff : int(max(x, -2147483648.0));
}

uint replace_OpConvertFToU(float x) {
    if (isnan(x))
        return 0u;
    return x >= 4294967296.0 ? 0xffffffffu : uint(max(x, 0.0));
}

void main() {}
