// MUST: n("OpAll") == 0 and n("OpLoopMerge") == 4 and n("OpBranchConditional") == 4
// Countdowns of 64 bits, as WebGPU adds them, in loops of known, unknown and shifting length; and a range check.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
#define COUNT_DOWN(left) if (all(equal(left, uvec2(0u)))) break; left -= uvec2(left.y == 0u ? 1u : 0u, 1u)
void main() {
    uint sum = 0u, n = data[7] % 9u + data[8] / 0x40000000u;
    uvec2 a = uvec2(~0u), b = a, c = a;
    for (uint k = 0u;; k++) { COUNT_DOWN(a); if (k >= 9u) break; sum += data[k] * k; }
    for (uint k = 0u;; k++) { COUNT_DOWN(b); if (k >= n) break; sum += data[k] ^ k; }
    for (uint k = 16u;; k >>= 1) { COUNT_DOWN(c); if (k == 0u) break; sum += data[k]; }
    for (int k = 3; k >= -3; k--) { if (k + 3 < 0 || k > 3) return; sum = sum * 3u + data[k + 3]; }
    data[0] = sum;
}
