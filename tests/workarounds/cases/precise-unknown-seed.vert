#version 450
// PASSES: precise=totl+surface.dept+location:5+total
// WARNS: precise: 'totl' names nothing; the shader has: total, Position, .*location:0, .*surface.depth
// WARNS: 'surface.dept' names nothing; the shader has: surface, surface.depth
// WARNS: 'location:5' names nothing
// MUST: n("NoContraction") == 1
layout(location = 0) in float x;
layout(location = 0) out Surface { float depth; } surface;
void main() {
    float total = x * 2;
    surface.depth = total + 1;
    gl_Position = vec4(0);
}
