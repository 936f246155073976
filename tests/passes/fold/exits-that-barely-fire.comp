// MUST: n("OpLoopMerge") == 4 and n("OpBranchConditional") == 8
// In the last round, just before the test, and after the counter has wrapped.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint sum = 0u;
    for (uint k = 0u; k < 9u; k++) { if (k == 8u) break; sum += data[k]; }
    for (int k = 3; k >= -3; k -= 2) { if (k == -3) break; sum += data[k + 3]; }
    for (uint k = 0u;; k++) { if (k == 5u) { sum *= 3u; break; } if (k >= 5u) break; sum += data[k]; }
    for (uint k = 0xfffffff8u; k < 0xfffffffeu; k += 4u) { if (k == 4u) break; sum += data[k % 16u]; }
    data[0] = sum;
}
