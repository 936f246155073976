// NVIDIA's drivers before 580 can make a negative float of an unsigned integer. Each half is small enough to be
// safe, and their sum is rounded once, as the conversion would be.
// Source: DXVK, LowerItoF in src/dxvk/dxvk_device.cpp
#version 450

float replace_OpConvertUToF(uint x) {
    precise float sum = float(int(x >> 16)) * 65536.0 + float(int(x & 0xffffu));
    return sum;
}

void main() {}
