// MUST: n("OpSelectionMerge") == 4 and n("OpVariable .* Function") == 0
#version 450
layout(location = 0) in vec2 pairs[4];
layout(location = 4) in float singles[4];
layout(location = 0) out vec4 color;
void main() {
    bool differs;
    vec3 seen;
    for (int i = 0;; i++) {
        if (i >= 4) {
            differs = false;
            break;
        }
        if (pairs[i].x != 2 * float(i)) {
            differs = true;
            seen = vec3(0, i, pairs[i].x);
            break;
        }
        if (pairs[i].y != 2 * float(i) + 1) {
            differs = true;
            seen = vec3(0.25, i, pairs[i].y);
            break;
        }
        if (singles[i] != 8 + float(i)) {
            differs = true;
            seen = vec3(0.5, i, singles[i]);
            break;
        }
    }
    color = differs ? vec4(seen, 1) : vec4(0, 1, 0, 1);
}
