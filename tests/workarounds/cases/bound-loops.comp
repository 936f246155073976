#version 450
// Each kind of loop stops after ten rounds, an inner one counts anew, and one that needs ten is left as it was.
// PASSES: bound-loops=10
// DISPATCH: 10 10 10 10 100 11 4 10
// MUST: n("OpLoopMerge") == 9
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint never = data[1000], a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
    for (uint i = 0; i != never; i++) a++;
    while (true) { b++; if (b == never) break; }
    do c++; while (c != never);
    for (;;) { d++; if (d == never) break; if (d > 3) continue; }
    for (uint i = 0; i < never; i++) for (uint j = 0; j < never; j++) e++;
    while (f++ < data[10]) {}
    for (; g < data[4]; g++) {}
    for (;;) { if (h == never) break; h++; }
    data[0] = a; data[1] = b; data[2] = c; data[3] = d; data[4] = e; data[5] = f; data[6] = g; data[7] = h;
}
