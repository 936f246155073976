#version 450
// PASSES: clamp-indices
// WARNS: arrays whose length the shader cannot know
// MUST: deco("SClamp", "NonUniform") == 1 and n("OpArrayLength") == 1
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D bindless[];
layout(binding = 1) buffer Data { vec4 values[]; } buffers[4];
layout(location = 0) flat in ivec2 pick;
layout(location = 0) out vec4 colour;
void main() { colour = texture(bindless[pick.x], vec2(0)) + buffers[nonuniformEXT(pick.x)].values[pick.y]; }
