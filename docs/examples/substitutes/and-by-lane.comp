// Arm's Mali compiler gets the AND of two integer vectors wrong. A scalar function takes them lane by lane.
// Source: Dolphin, https://github.com/dolphin-emu/dolphin/pull/9636
#version 450

int replace_OpBitwiseAnd(int a, int b) { return a & b; }

void main() {}
