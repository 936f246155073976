#version 450
// Fallthrough into and out of the default, a break from inside an `if`, a `continue`, and a switch in a switch.
// PASSES: switch-to-if
// DISPATCH: same
// MUST: n("OpSwitch") == 0 and n("OpLoopMerge") == 2
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { int data[]; };
void main() {
    int x = data[gl_LocalInvocationIndex], sum = 0;
    for (int i = 0; i < 3; i++) {
        switch (x + i - 2) {
        case -2147483647 - 1:
        case -1: sum += 1;
        default: sum *= 3;
        case 4: sum += 5; break;
        case 2147483647:
        case 7:
            if (i == 1) break;
            switch (x & 3) {
            case 1: continue;
            case 3: sum += 100; break;
            }
            sum += 11;
        case 9: sum += 13; break;
        case 12: data[gl_LocalInvocationIndex] = -sum; return;
        }
        sum += 1000;
    }
    data[gl_LocalInvocationIndex] = sum;
}
