#version 450
// Each comment names the output that the line's arithmetic can reach, of those that tests use as seeds.
layout(location = 0) in vec4 v;
layout(location = 1) out Result { float kept, loose; } result;
layout(location = 3) out float list[2];
layout(location = 5) out vec4 rest;
struct Pair { float kept, other; };
float carried;

float first_of(float a, float b) {
    return a * 2; // kept
}
float same(float a) { return a; }
void fill(out Pair pair, float x) {
    pair.kept = x + 1;  // kept
    pair.other = x + 2; // none
    carried = x + 3;    // kept
}

void main() {
    float a = v.x * 3;       // kept
    float ignored = v.x * 4; // none
    float sum = first_of(a, ignored);
    float b = v.y * 5; // kept
    float c = v.y * 6; // loose: the same function, but another call
    sum += same(b);    // kept
    result.loose = same(c);

    Pair pair;
    fill(pair, v.z);
    vec4 parts = vec4(0);
    parts.x = v.w - 1;       // kept
    parts.y = v.w - 2;       // none
    vec2 turned = parts.yx * 7; // kept
    for (float i = 0; i < 4;) {
        i += 1;                   // none: it only steers
        sum = sum * pair.kept;    // kept
    }
    float chosen = v.x * v.y > 1 ? same(v.z) : v.w; // condition of a kept value
    if (v.x * v.z > 1)                              // none
        chosen = 0;
    result.kept = chosen + sum + turned.y + carried; // kept

    float x = v.x / 8; // position
    float y = v.y / 9; // y
    gl_Position = abs(vec4(x, y, 0, 1));
    list[0] = v.x + 10; // first
    list[1] = v.x + 11; // second
    rest = vec4(pair.other, turned.x, ignored, 0);
}
