#version 450
// The seeds of two rules add up, until one removes the pass.
// PASSES: precise=dropped,-precise,precise=first,clamp-tessellation=8,precise=second
// MUST: deco("OpFAdd|OpFMul", "NoContraction") == n("NoContraction") == 2
layout(location = 0) in float x;
layout(location = 0) out float first;
layout(location = 1) out float second;
layout(location = 2) out float dropped;
void main() {
    first = x + 1.0;
    second = x * 3.0;
    dropped = x - 2.0;
}
