"""The interpreter gives the results that are known, and tells apart the shaders that differ."""

import re
import struct
from functools import partial

from support.harness import BUILD, INTERPRETER, SOURCE, check_all, require, run, scratch
from support.spirv import compile_shader

SAME, DIFFERENT, UNFINISHED = 0, 1, 3

SHADER = """#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 a;
layout(location = 1) flat in int n;
layout(location = 0) out vec4 o;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1, row_major) uniform Settings { mat2x3 m; float f[4]; };
layout(binding = 2) uniform sampler2D first;
layout(binding = 3) uniform sampler2D second;
layout(binding = 4, r32ui) uniform uimage2D picture;
layout(push_constant) uniform Pushed { float p[2]; };
void main() { vec4 unset; float table[2] = float[](1, 2); %s }
"""

# An original, what would replace it, and the verdict.
PAIRS = {
    "another form": ("o = a * 2.0;", "o = a + a;", SAME),
    "one bit": ("o = a;", "o = a * 1.0000001;", DIFFERENT),
    "the sign of zero": ("o = a * 0.0;", "o = -a * 0.0;", DIFFERENT),
    "defining the undefined": ("o = unset + a;", "o = a;", SAME),
    "undefining the defined": ("o = a;", "o = unset * 0.0 + a;", DIFFERENT),
    "a lost output": ("o = a;", "o.xyz = a.xyz;", DIFFERENT),
    "another NaN": ("o.x = sqrt(-9.0 + a.x);", "o.x = uintBitsToFloat(0xffc00001u + n);", SAME),
    "no NaN": ("o.x = sqrt(-9.0 + a.x);", "o.x = 0.0;", DIFFERENT),
    "a lost store": ("data[3] = 77u;", "", DIFFERENT),
    "a new store": ("", "data[3] = 77u;", DIFFERENT),
    "an idle store": ("data[3] = data[3];", "", SAME),
    "a lost discard": ("o = a; if (n == 1) discard;", "o = a;", DIFFERENT),
    "a lost helper": (
        "if (a.y > 0.5) demote; o = dFdx(a);",
        "if (a.y > 0.5) discard; o = dFdx(a);",
        DIFFERENT,
    ),
    "a derivative moved into a branch": (
        "vec4 d = dFdy(a); if (n > 0) o = d;",
        "if (n > 0) o = dFdy(a);",
        DIFFERENT,
    ),
    "a lost texel": ("imageStore(picture, ivec2(n), uvec4(9));", "", DIFFERENT),
    "another texture": ("o = texture(first, a.xy);", "o = texture(second, a.xy);", DIFFERENT),
    "another coordinate": ("o = texture(first, a.xy);", "o = texture(first, a.yx);", DIFFERENT),
    "a uniform buffer that was not read": ("o = a;", "o = a; if (f[0] > 9.0) o.x = 0.0;", DIFFERENT),
    "a uniform buffer read further": ("o.x = f[1];", "o.x = f[1]; if (f[2] > 9.0) o.x = 0.0;", DIFFERENT),
    "a uniform buffer read no further": ("o.x = f[1];", "o.x = f[1]; if (f[0] > 9.0) o.x = 0.0;", SAME),
    "another uniform": ("o.x = f[1];", "o.x = f[2];", DIFFERENT),
    "a row-major element": ("mat2x3 whole = m; o.x = whole[1][2];", "o.x = m[1][2];", SAME),
    "a new index out of range": ("o.x = 1.0;", "o.x = 1.0 + 0.0 * table[n + 2];", DIFFERENT),
    "a divergent push constant": ("o.x = (n & 1) == 0 ? p[0] : p[1];", "o.x = p[n & 1];", DIFFERENT),
    "push constants by a counter": (
        "o.x = p[0]; o.y = p[1];",
        "for (int i = 0; i < 2; i++) { if (n == i) o.z = 0.0; o[i] = p[i]; }",
        SAME,
    ),
    "an index out of range": ("o.x = table[n + 2];", "", UNFINISHED),
    "a branch on the undefined": ("if (unset.x > 0.0) o = a;", "", UNFINISHED),
}


COMPUTE_SHADER = """#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Words { uint at[4]; };
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1, r32ui) uniform volatile uimage2D changing;
layout(push_constant) uniform Pushed { Words words; };
shared Scalars { uint scalars[2]; };
shared Vector { uvec2 vector; };
void main() { %s }
"""

COMPUTE_PAIRS = {
    "a store through another block": ("scalars[1] = 7; data[0] = vector.y;", "data[0] = 7;", SAME),
    "a lost store to another block": (
        "scalars[1] = 7; data[0] = vector.y;",
        "data[0] = vector.y;",
        DIFFERENT,
    ),
    "a lost volatile texel": ("data[0] = 1; imageLoad(changing, ivec2(0));", "data[0] = 1;", DIFFERENT),
}

# Pixels 0 and 3 of the quad are discarded, and their neighbours take the derivative of v.
DISCARDS = """
void test(uint n) { if (n %% 3 == 0) discard; }
float main(float4 p : SV_Position) : SV_Target {
    uint n = WaveGetLaneIndex();
    float v = n * n;
    %s
    return ddx_fine(v);
}
"""

# What stands before the derivative, and what pixels 1 and 2 then give.
HELPERS = {
    "a helper goes on behind its arm": ("if (n % 3 == 0) discard; else v += 10;", ["11", "-5"]),
    "a helper leaves its loop": (
        "for (int i = 0; i < 3; i++) { v += 1; if (n % 3 == 0) discard; }",
        ["3", "3"],
    ),
    "a helper stays in its caller's loop": ("for (int i = 0; i < 3; i++) { v += 1; test(n); }", ["1", "5"]),
}

OP_TYPE_ARRAY, OP_TYPE_VECTOR_ID = 28, 5288

# The non-semantic instruction has a result, and must be passed over all the same.
SHUFFLE = """
OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%notes = OpExtInstImport "NonSemantic.Notes"
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %out
OpDecorate %out Location 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%five = OpConstant %uint 5
%ten = OpConstant %uint 10
%twenty = OpConstant %uint 20
%pair = OpTypeVector %uint 2
%long = OpTypeArray %uint %five
%pointer = OpTypePointer Output %pair
%out = OpVariable %pointer Output
%main = OpFunction %void None %function
%entry = OpLabel
%first = OpCompositeConstruct %long %five %five %five %five %ten
%second = OpCompositeConstruct %pair %twenty %five
%note = OpExtInst %uint %notes 1 %first
%both = OpVectorShuffle %pair %first %second 4 5
OpStore %out %both
OpReturn
OpFunctionEnd
"""


def compile_text(source, text, options=()):
    source.write_text(text)
    return compile_shader(source, source.with_suffix(".spv"), options=options)


def fragment_shader(folder, name, body):
    return compile_text(folder / f"{name}.frag", SHADER % body)


def compute_shader(folder, name, body):
    return compile_text(folder / f"{name}.comp", COMPUTE_SHADER % body)


def check_pair(shader, original, changed, verdict):
    with scratch() as folder:
        modules = shader(folder, "original", original), shader(folder, "changed", changed)
        run(INTERPRETER, "compare", *modules, status=verdict)


def check_given_inputs():
    with scratch() as folder:
        module = fragment_shader(folder, "shader", "o.xyz = a.yxz * n;")
        printed = run(INTERPRETER, "run", module, "--invocations=1", "--input=0=1,0.5,nan", "--input=1=-3")
        require(printed.stdout == "invocation 0: location 0 = -1.5 -3 nan undefined\n", printed.stdout)


def check_helper(body, expected):
    with scratch() as folder:
        module = compile_text(folder / "shader.frag", DISCARDS % body, ["-D", "-Od", "-e", "main"])
        printed = run(INTERPRETER, "run", module).stdout
        require(re.findall(r"location 0 = (\S+)", printed) == expected, printed)


def check_references():
    with scratch() as folder:
        module = compute_shader(folder, "aliasing", "data[1] = 5; words.at[1] += 2; data[0] = data[1];")
        require(
            int(run(INTERPRETER, "dispatch", module).stdout.split()[0], 16) == 7,
            "the reference leads elsewhere",
        )
        module = compute_shader(folder, "null", "uvec2 z = uvec2(0); data[0] = Words(z).at[1];")
        run(INTERPRETER, "dispatch", module, status=UNFINISHED)


def check_vector_sized_by_id():
    """Debian 12's assembler lacks the type, so an array is made into one. The two have the same operands."""
    array, vector = (struct.pack("<2H", opcode, 4) for opcode in (OP_TYPE_ARRAY, OP_TYPE_VECTOR_ID))
    with scratch() as folder:
        module = compile_text(folder / "shuffle.spvasm", SHUFFLE)
        module.write_bytes(module.read_bytes().replace(array, vector))
        printed = run(INTERPRETER, "run", module, "--invocations=1").stdout
        require(printed == "invocation 0: location 0 = 10 20\n", printed)


def check_known_result(expectation):
    name = expectation.name.partition(".")[0]
    values = expectation.with_suffix("").read_text().split() if ".spec." in expectation.name else []
    words = run(INTERPRETER, "dispatch", BUILD / f"cases/{name}.spv", *values).stdout
    require(words.split() == expectation.read_text().split(), "the buffer is not as expected")


if __name__ == "__main__":
    check_all(
        {name: partial(check_pair, fragment_shader, *pair) for name, pair in PAIRS.items()}
        | {name: partial(check_pair, compute_shader, *pair) for name, pair in COMPUTE_PAIRS.items()}
        | {name: partial(check_helper, *case) for name, case in HELPERS.items()}
        | {"references": check_references, "a vector sized by an id": check_vector_sized_by_id}
        | {"given inputs": check_given_inputs}
        | {path.name: partial(check_known_result, path) for path in SOURCE.glob("tests/cases/*/*.expect")}
    )
