"""A shader of each stage, with the resources and varyings that make a layout hard to derive."""

from support.spirv import compile_shader

HEAD = "#version 460\n#extension GL_EXT_nonuniform_qualifier : enable\n"
SHADERS = {
    "resources.comp": """
        layout(constant_id = 0) const uint N = 3;
        layout(push_constant) uniform Push { int index; };
        layout(set = 0, binding = 0) buffer Data { vec4 data[]; };
        layout(set = 0, binding = 0) buffer Words { uint words[]; };
        layout(set = 0, binding = 4) uniform Table { vec4 row; } tables[2];
        layout(set = 2, binding = 0) uniform sampler2D pictures[N];
        layout(set = 2, binding = 1) uniform texture2D shared_picture;
        layout(set = 2, binding = 2) uniform sampler shared_sampler;
        layout(set = 2, binding = 3) uniform samplerBuffer texels;
        layout(set = 2, binding = 4, rgba32f) uniform imageBuffer stored_texels;
        layout(set = 2, binding = 5, rgba32f) uniform image2D stored;
        void main() {
            data[words[0]] = tables[1].row + textureLod(pictures[2], vec2(index), 0) + texelFetch(texels, index) +
                textureLod(sampler2D(shared_picture, shared_sampler), vec2(0), 0) +
                imageLoad(stored_texels, index) + imageLoad(stored, ivec2(index));
        }""",
    "attributes.vert": """
        layout(location = 0) in mat4 matrix;
        layout(location = 5) in ivec4 whole[2];
        layout(location = 7) in uvec4 natural;
        layout(location = 1) out vec4 color;
        layout(location = 2) out ivec4 number;
        void main() { gl_Position = matrix * vec4(natural); color = sin(matrix[1]); number = whole[0] / whole[1]; }""",
    "attachments.frag": """
        layout(location = 1) in vec4 color;
        layout(location = 3) flat in uvec4 number;
        layout(binding = 0, input_attachment_index = 1) uniform subpassInput earlier;
        layout(location = 0) out vec4 first;
        layout(location = 2) out uvec4 third;
        void main() { first = sin(color) + subpassLoad(earlier); third = 1000u / number; }""",
    "lines.geom": """
        layout(lines) in;
        layout(line_strip, max_vertices = 1) out;
        layout(location = 2) in vec4 given[];
        layout(location = 0) out vec4 color;
        void main() { gl_Position = given[0]; color = sin(given[1]); EmitVertex(); }""",
    "patches.tesc": """
        layout(vertices = 4) out;
        layout(location = 0) in vec4 given[];
        layout(location = 0) out vec4 corner[];
        layout(location = 1) patch out vec4 middle;
        void main() { corner[gl_InvocationID] = sin(given[1]); middle = given[0]; gl_TessLevelOuter[0] = 2; }""",
    "quads.tese": """
        layout(quads, fractional_odd_spacing) in;
        layout(location = 0) in vec4 corner[];
        layout(location = 1) patch in vec4 middle;
        void main() { gl_Position = sin(corner[1]) * gl_TessCoord.x + middle; }""",
}
RECENT_SHADERS = {
    "bindless.comp": """
        layout(binding = 0) buffer Data { uint data[]; } buffers[];
        void main() { buffers[nonuniformEXT(gl_GlobalInvocationID.x)].data[0] = 1; }""",
    "triangle.mesh": """#extension GL_EXT_mesh_shader : require
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 0) out vec4 color[];
        void main() { SetMeshOutputsEXT(3, 1); color[0] = vec4(gl_WorkGroupID.x); }""",
}


def compile_all(folder, shaders):
    for name, text in shaders.items():
        (folder / name).write_text(HEAD + text)
    return [compile_shader(folder / name, folder / f"{name}.spv") for name in shaders]
