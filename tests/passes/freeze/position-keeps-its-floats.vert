// Two draws of the same geometry must round Position alike. The colour need not.
// OPTIONS: --freeze push+0=2.5,push+4=0.75
// MUST: n("OpConstant .* 2.5") == 0 and n("OpConstant .* 0.75") == 1 and n("OpIEqual") == 1
#version 450
layout(location = 0) in vec4 corner;
layout(location = 0) out vec4 colour;
layout(push_constant) uniform Push { float scale; float tint; };
struct Vertex { vec4 position; vec4 colour; };
Vertex shade() { return Vertex(corner * scale, corner * tint); }
void main() {
    Vertex vertex = shade();
    gl_Position = vertex.position;
    colour = vertex.colour;
}
