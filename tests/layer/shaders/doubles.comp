#version 450
// A substitute that needs one device feature.
uint replace_OpIMul(uint a, uint b) { return uint(double(a) * double(b)); }

void main() {}
