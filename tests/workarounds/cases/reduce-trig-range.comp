#version 450
// The expected words are round(10000 * (1 + f(x))), from double precision.
// PASSES: reduce-trig-range
// DISPATCH: 18415 18269 11547 19006 100
// MUST: n("RoundEven") == 4 and deco("OpFSub", "NoContraction") == n("OpFSub")
layout(binding = 0) buffer Data { uint data[]; };
uint scaled(float value) { return uint(round(10000 * (1 + value))); }
void main() {
    float one = float(data[1]);
    vec2 sines = sin(vec2(1000, 20000.5) * one);
    data[0] = scaled(sin(one));
    data[1] = scaled(sines.x);
    data[2] = scaled(cos(-5000 * one));
    data[3] = scaled(sines.y);
    data[4] = scaled(cos(3 * one));
}
