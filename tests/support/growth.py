"""Compute shaders that can be made as large as wanted, each straining one part of an optimizer.

All are fully defined, and run as one invocation on a buffer of 1,024 words. Each function below returns
the declarations and the statements of main. `python3 -m support.growth SHAPE N` prints a shader.
"""

import sys

from support.spirv import compile_shader

PROLOGUE = """#version 450
#extension GL_EXT_control_flow_attributes : enable
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, std430) buffer Buf { uint data[]; };"""


def straight(n):
    """One block of n dependent statements."""
    body = [f"uint v{i} = data[{i}];" for i in range(8)]
    for i in range(n):
        mixed = f"(v{(i + 3) % 8} ^ {i * 2654435761 % 2**32}u) * 33u"
        body.append(f"v{i % 8} = {mixed} + (v{(i + 7) % 8} >> {i % 13 + 1});")
    return [], body + [f"data[{100 + i}] = v{i};" for i in range(8)]


def calls(n):
    """n calls of n / 10 small functions, each with an early return."""
    count = max(1, n // 10)
    functions = [
        f"uint f{i}(uint x) {{ if ((x & {1 << i % 5}u) != 0u) return x * 3u + {i}u; return (x >> 1) ^ {i * 7 + 1}u; }}"
        for i in range(count)
    ]
    sites = [f"x += f{i * 7 % count}(x);" for i in range(n)]
    return functions, ["uint x = data[1];", *sites, "data[100] = x;"]


def dag(n):
    """Calls n deep, two on each level: inlining them all makes 2^n copies."""
    leaf = "uint f0(uint x) { return (x ^ (x >> 7)) * 33u + 1u; }"
    levels = [f"uint f{i + 1}(uint x) {{ return f{i}(f{i}(x) + {i + 1}u); }}" for i in range(n)]
    return [leaf, *levels], [f"data[100] = f{n}(data[1]);"]


def nest(n):
    """Branches and loops nested n deep, with a return at the bottom."""
    openings = [
        f"for (uint i{i} = 0u; i{i} < one; i{i}++) {{ x += {i}u;"
        if i % 2
        else f"if (x != {0xF0000000 + i}u) {{ x ^= {i}u;"
        for i in range(n)
    ]
    inside = [*openings, "if (x == 0u) return 7u;", *["x += one; }"] * n]
    return ["uint deep(uint x, uint one) {", *inside, "return x; }"], ["data[100] = deep(data[2], data[1]);"]


def live(n):
    """n locals, all live across n branches."""
    body = [f"uint v{i} = data[{i % 1024}];" for i in range(n)]
    for i in range(n):
        tested, added, flipped = (i * 5 + 1) % n, (i * 7 + 3) % n, (i * 3 + 2) % n
        body.append(f"if ((v{tested} & 1u) != 0u) v{i} += v{added}; else v{flipped} ^= {i}u;")
    return [], [*body, "uint t = 0u;", *(f"t = t * 31u + v{i};" for i in range(n)), "data[100] = t;"]


def switch(n):
    """n cases in a loop, of which every fourth falls through."""
    cases = [f"case {i}u: x = x * {2 * i + 3}u + y; y ^= {i}u; {'break;' if i % 4 else ''}" for i in range(n)]
    loop = ["for (uint i = 0u; i < data[64]; i++)", f"switch ((x + i) % {n}u) {{", *cases, "default: y++; }"]
    return [], ["uint x = data[1], y = data[2];", *loop, "data[100] = x; data[101] = y;"]


def structs(n):
    """A local array of n structs, with constant indices, that is copied whole once."""
    stores = [f"s[{i}] = S(uvec4(x + {i}u), uint[2](x, {i}u), data[{i % 1024}]);" for i in range(n)]
    loads = [f"x = x * 31u + c[{i}].v.y + c[{i * 7 % n}].a[1] + s[{i}].k;" for i in range(n)]
    body = [f"S s[{n}];", "uint x = data[3];", *stores, f"S c[{n}] = s;", *loads, "data[100] = x;"]
    return ["struct S { uvec4 v; uint a[2]; uint k; };"], body


def unroll(n):
    """A tiny source that asks for n unrolled rounds."""
    step = "if ((x & 1u) != 0u) x = x * 3u + i; else x = (x >> 1) + 1u;"
    return [], ["uint x = data[1];", f"[[unroll]] for (uint i = 0u; i < {n}u; i++) {step}", "data[100] = x;"]


SHAPES = {shape.__name__: shape for shape in (straight, calls, dag, nest, live, switch, structs, unroll)}


def source(shape, n):
    declarations, statements = SHAPES[shape](n)
    return "\n".join([PROLOGUE, *declarations, "void main() {", *statements, "}\n"])


def grow(shape, n, folder):
    """Compiles a shape into `folder`, and returns the module's path."""
    path = folder / f"{shape}-{n}.comp"
    path.write_text(source(shape, n))
    return compile_shader(path, path.with_suffix(".spv"))


if __name__ == "__main__":
    print(source(sys.argv[1], int(sys.argv[2])), end="")
