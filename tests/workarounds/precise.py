"""Holds `precise=` to the operations that shaders say it must mark, and to glslang's own `precise`.

Shaders are compiled with line numbers, so an operation is known by its line and its place among the float
operations. Generated shaders are also run, to show that what glslang marks and vkhone does not is without
influence on the seeds.
"""

import random
import re
import sys
from functools import partial
from pathlib import Path

from support.harness import INTERPRETER, VKHONE, check_all, require, run, scratch, tool
from support.spirv import compile_shader, disassemble, validate

HERE = Path(__file__).parent
FLOAT_OPERATION = re.compile(r"(%\d+) = Op(F(Add|Sub|Mul|Div|Mod|Negate)|\w+Times\w+|Dot) ")


def operations(module):
    """For each float operation in order, its source line and whether it is marked."""
    lines = disassemble(module)
    marked = {line.split()[1] for line in lines if line.endswith(" NoContraction")}
    found, source_line = [], 0
    for line in lines:
        if line.startswith("OpLine "):
            source_line = int(line.split()[2])
        if match := FLOAT_OPERATION.match(line):
            found.append((source_line, match[1] in marked))
    return found


def build(source, output, qualifier=""):
    return compile_shader(source, output, options=("-g", f"-DPRECISE={qualifier}"))


def mark(module, passes):
    output = module.with_name("marked.spv")
    said = run(VKHONE, "opt", module, "-o", output, "--passes", passes).stderr
    require("warning" not in said, said)
    validate(output)
    return output


def check_comments(name, seeds, words, form="plain"):
    """Exactly the lines whose comment begins with one of `words` must be marked."""
    source = HERE / name
    text = source.read_text().splitlines()
    with scratch() as work:
        module = build(source, work / "plain.spv")
        if form == "ssa":
            run(tool("spirv-opt"), "--ssa-rewrite", "--eliminate-dead-code-aggressive", module, "-o", module)
        if form == "stripped":
            kept = [line for line in disassemble(module) if not re.match("Op(Member)?Name", line)]
            (work / "stripped.spvasm").write_text("\n".join(kept))
            compile_shader(work / "stripped.spvasm", module)
        found = operations(mark(module, f"{'default' if form == 'optimized' else 'none'},precise={seeds}"))
        require(any(marked for _, marked in found), "nothing is marked")
        for line, marked in found:
            wanted = bool(re.search(rf"// ({words})\b", text[line - 1]))
            require(marked == wanted, f"line {line} is {'' if marked else 'not '}marked: {text[line - 1]}")


def check_members_against_glslang():
    source = HERE / "precise-members.vert"
    with scratch() as work:
        ours = mark(build(source, work / "plain.spv"), "precise=gl_Position+surface.depth+total")
        require(operations(ours) == operations(build(source, work / "theirs.spv", "precise")), "they differ")


# There are no array constructors: glslang takes them for struct constructors when it propagates, and crashes.
DECLARATIONS = """#version 450
struct Pair { float a, b; };
struct Cell { Pair pairs[2]; vec3 v; float f; };
layout(location = 0) in vec4 given;
layout(location = 1) in ivec2 picks;
layout(location = 0) out Block { PRECISE float seed; float other; PRECISE vec2 both; } block;
float x, y;
vec3 u;
Pair p, q;
Cell c, cells[2];
void main() {
int i = picks.x & 1, j = picks.y & 1;
x = given.x; y = given.y; u = given.zwx; p = Pair(x, y); q = Pair(y, x);
c.pairs[0] = p; c.pairs[1] = q; c.v = u; c.f = x; cells[0] = c; cells[1] = c;
"""


def generate(rng):
    """Returns a shader's lines. Each `@` stands for a constant in an operation that has its line to itself."""

    def index():
        return rng.choice("01ij")

    def cell():
        return rng.choice(["c", f"cells[{index()}]"])

    def pair():
        return rng.choice(["p", "q", f"{cell()}.pairs[{index()}]"])

    def vector():
        return rng.choice(["u", f"{cell()}.v"])

    def scalar():
        component = rng.choice([".x", ".y", ".z", f"[{index()}]"])
        return rng.choice(["x", "y", f"{pair()}.{rng.choice('ab')}", f"{cell()}.f", vector() + component])

    def statement():
        return rng.choice(
            [
                f"{scalar()} = {scalar()} {rng.choice('+-*')} @;",
                f"{scalar()} = {scalar()} * @ + {scalar()};",
                f"{vector()} = {vector()}.{rng.choice(['xyz', 'zxy', 'xxy'])} * @;",
                f"{vector()} = vec3({scalar()} + @, {vector()}.zx);",
                f"{pair()} = Pair({scalar()} * @, {scalar()});",
                f"{scalar()} = {scalar()} * @ > 0 ? {scalar()} + 1 : {scalar()};",
                f"{pair()} = {pair()};",
                f"{cell()} = {cell()};",
            ]
        )

    # In a loop, and under conditions, every store can reach every load that it may alias.
    body = [f"if ((picks.x >> (n + {bit % 11}) & 2) != 0) {statement()}" for bit in range(rng.randint(6, 14))]
    ending = [
        f"block.seed = {scalar()} * @;",
        f"block.other = {scalar()} * @;",
        f"block.both = {vector()}.yz;",
    ]
    return [*DECLARATIONS.splitlines(), "for (int n = 0; n < 12; n++) {", *body, "}", *ending, "}"]


def check_generated(number):
    lines = generate(random.Random(number))
    with scratch() as work:

        def write(changed=()):
            source = work / "generated.vert"
            text = [line.replace("@", "0.75" if n in changed else "1.25") for n, line in enumerate(lines, 1)]
            source.write_text("\n".join(text))
            return source

        plain = build(write(), work / "plain.spv")
        theirs = operations(build(write(), work / "theirs.spv", "precise"))
        ours = operations(mark(plain, "precise=block.seed+block.both"))
        extra = [line for (line, mine), (_, marked) in zip(ours, theirs, strict=True) if mine and not marked]
        require(not extra, f"glslang does not mark lines {extra} of\n{write().read_text()}")

        # Changing the constant of every unmarked operation must leave the seeds alone.
        unmarked = {line for line, _ in ours} - {line for line, marked in ours if marked}
        changed = build(write(unmarked), work / "changed.spv")
        require(
            seeds_of(plain) == seeds_of(changed), f"lines {unmarked} reach a seed in\n{write().read_text()}"
        )


def seeds_of(module):
    """The values of `seed` and `both` in many invocations."""
    printed = run(INTERPRETER, "run", module, "--invocations", "64").stdout
    values = re.findall(r"location 0 = (\S+) \S+ (\S+ \S+)", printed)
    require(len(values) == 64 and "undefined" not in printed, printed)
    return values


def main():
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 8
    members = partial(check_comments, "precise-members.vert")
    paths = partial(check_comments, "precise-paths.vert")
    cases = {
        "members": partial(members, "gl_Position+surface.depth+total", "yes"),
        "members, optimized": partial(members, "gl_Position+surface.depth+total", "yes", "optimized"),
        "members, against glslang": check_members_against_glslang,
        "calls and components": partial(paths, "result.kept", "kept|condition"),
        "calls and components, as phis": partial(paths, "result.kept", "kept", "ssa"),
        "calls and components, optimized": partial(paths, "result.kept", "kept|condition", "optimized"),
        "a whole block": partial(paths, "result", "kept|condition|loose"),
        "a block by its type": partial(paths, " Result.loose ", "loose"),
        "a component": partial(paths, "gl_Position.y", "y"),
        "an element": partial(paths, "list[1]", "second"),
        "a built-in, stripped": partial(paths, "Position", "y|position", "stripped"),
        "a member's location, stripped": partial(paths, "location:2", "loose", "stripped"),
        "an array's location, stripped": partial(paths, "location:4", "first|second", "stripped"),
    }
    check_all(cases | {f"generated {n}": partial(check_generated, n) for n in range(count)})


if __name__ == "__main__":
    main()
