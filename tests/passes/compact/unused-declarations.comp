// MUST: n("OpTypeFloat|OpTypeMatrix") == 0 and debug("scratch|weights") == 0 and unused_ids() == 0
// MUST: n("Binding 1") == 1
// What only dead code used goes, but a binding stays whether it is used or not.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform Unused { uint word; };
shared float scratch[8];
void main() {
    mat2 weights = mat2(0.5);
    data[0] = 1u;
}
