"""The interpreter gives the results that are known, and tells apart the shaders that differ."""

from functools import partial

from support.harness import BUILD, INTERPRETER, SOURCE, check_all, require, run, scratch
from support.spirv import compile_shader

SAME, DIFFERENT, UNFINISHED = 0, 1, 3

SHADER = """#version 450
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
    "a lost texel": ("imageStore(picture, ivec2(n), uvec4(9));", "", DIFFERENT),
    "another texture": ("o = texture(first, a.xy);", "o = texture(second, a.xy);", DIFFERENT),
    "another coordinate": ("o = texture(first, a.xy);", "o = texture(first, a.yx);", DIFFERENT),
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


def fragment_shader(folder, name, body):
    source = folder / f"{name}.frag"
    source.write_text(SHADER % body)
    return compile_shader(source, source.with_suffix(".spv"))


def check_pair(original, changed, verdict):
    with scratch() as folder:
        modules = fragment_shader(folder, "original", original), fragment_shader(folder, "changed", changed)
        run(INTERPRETER, "compare", *modules, status=verdict)


def check_given_inputs():
    with scratch() as folder:
        module = fragment_shader(folder, "shader", "o.xyz = a.yxz * n;")
        printed = run(INTERPRETER, "run", module, "--invocations=1", "--input=0=1,0.5,nan", "--input=1=-3")
        require(printed.stdout == "invocation 0: location 0 = -1.5 -3 nan undefined\n", printed.stdout)


def check_known_result(expectation):
    name = expectation.name.partition(".")[0]
    values = expectation.with_suffix("").read_text().split() if ".spec." in expectation.name else []
    words = run(INTERPRETER, "dispatch", BUILD / f"cases/{name}.spv", *values).stdout
    require(words.split() == expectation.read_text().split(), "the buffer is not as expected")


if __name__ == "__main__":
    check_all(
        {name: partial(check_pair, *pair) for name, pair in PAIRS.items()}
        | {"given inputs": check_given_inputs}
        | {path.name: partial(check_known_result, path) for path in SOURCE.glob("tests/cases/*/*.expect")}
    )
