// MUST: n("Binding 7|OpTypeImage|OpTypeSampledImage|PushConstant") == 0 and n("Binding 0") == 1
// MUST: n("SpecId 3") == 1
// PASSES: default,remove-unused-resources
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 3) const int COUNT = 2;
layout(set = 0, binding = 0, std430) buffer Buf { float data[]; };
layout(set = 0, binding = 7) uniform sampler2D detail[COUNT];
layout(push_constant) uniform Push { float level; };
float shade(float v, bool fancy) { return fancy ? textureLod(detail[0], vec2(v), level).x : v; }
void main() { data[0] = shade(data[1], false); }
