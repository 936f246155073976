// MUST: code("Op[ISUF](Add|Sub|Mul|Div)|OpExtInst|OpConvert|OpComposite|OpSelect|Than") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    int i = -7;
    float f = 2.5;
    vec3 v = vec3(f, 1.0, -4.0) * 2.0;
    bool b = v.z < f;
    data[0] = uint(i / 2 + abs(i) + min(i, 3));
    data[1] = uint(floor(f * f) + clamp(v.x, 0.0, 4.0));
    data[2] = b ? uint(findMSB(uint(v.zyx.y))) : 9u;
}
