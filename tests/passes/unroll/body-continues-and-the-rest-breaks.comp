// Slang writes its loops so.
// MUST: n("OpVariable .* Function") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint id = gl_LocalInvocationIndex, v[40];
    v[0] = data[id];
    for (int i = 1;; i++) {
        if (i < 40) {
            v[i] = v[i - 1] * 31u + v[i / 2];
            continue;
        }
        break;
    }
    data[id] = v[39];
}
