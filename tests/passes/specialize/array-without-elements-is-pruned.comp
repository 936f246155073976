// OPTIONS: --spec 0=0
// MUST: n("OpTypeArray") == 0 and n("OpLoopMerge") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(constant_id = 0) const int LIGHTS = 8;
void main() {
    data[0] = 1u;
    if (LIGHTS > 0) {
        uint copy[LIGHTS];
        for (int i = 0; i < LIGHTS; i++) copy[i] = data[i];
        data[0] = copy[data[9] % LIGHTS];
    }
}
