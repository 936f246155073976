// MUST: code("OpVectorShuffle") == 1 and code("OpCompositeInsert|OpCompositeExtract") == 0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uvec4 data[]; };
void main() {
    uvec4 u = data[1], a;
    a.xy = u.zw;
    a.z = u.x;
    a.w = u.y;
    data[0] = a.wzyx;
}
