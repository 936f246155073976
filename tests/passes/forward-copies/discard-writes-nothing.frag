// MUST: n("OpVariable .* Function") == 0
#version 450
layout(set = 0, binding = 0) readonly buffer Scene { vec4 planes[80]; };
layout(location = 0) flat in int count;
layout(location = 0) out float nearest;
void main() {
    vec4 copy[80] = planes;
    float least = 1.0;
    for (int i = 0; i < count % 80; i++) {
        if (copy[i].w < -100.0) discard;
        least = min(least, copy[i].x);
    }
    nearest = least;
}
