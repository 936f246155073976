// Gives discard-to-demote and force-nonuniform something to do.
#version 460

layout(binding = 0) uniform sampler2D images[4];
layout(location = 0) flat in int index;
layout(location = 0) out vec4 colour;

void main() {
    if (gl_FragCoord.x < 1.0)
        discard;
    colour = texture(images[index], gl_FragCoord.xy);
}
