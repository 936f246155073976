"""Gives random control flow to the workarounds that add edges to it.

The shaders are put into SSA form first, so that the new edges lead around definitions and into phis.
Every fourth has debug instructions, which spirv-opt also puts between blocks.
"""

import random
import re
import sys
from functools import partial

from support.harness import INTERPRETER, VKHONE, check_all, require, run, scratch, tool
from support.spirv import compile_shader, disassemble, validate

OPENING = """#version 450
layout(binding = 0) uniform sampler2D images[2];
layout(location = 0) flat in ivec4 given;
layout(location = 0) out ivec4 result;
"""


def generate(rng):
    def variable():
        return rng.choice("abcd")

    def condition(rarely=False):
        return f"({variable()} & {63 if rarely else 3}) == {rng.randrange(4)}"

    def block(depth, exits, calls):
        body = "".join(statement(depth, exits, calls) for _ in range(rng.randint(1, 3)))
        return "{\n" + body + (rng.choice(exits) if rng.random() < 0.25 else "") + "}\n"

    def statement(depth, exits, calls):
        inner = partial(block, depth - 1, calls=calls)
        kind = rng.randrange(10 if depth else 5)
        if kind == 0:
            return f"if ({condition(rarely=True)}) discard;\n"
        if kind == 1:
            return f"if ({condition(rarely=True)}) discard; else {variable()} = {variable()} * 5 + 1;\n"
        if kind == 2 and calls:
            return f"{variable()} += helper({variable()}, {variable()}, c, d);\n"
        if kind == 3:
            return f"{variable()} ^= int(9 * texelFetch(images[{variable()} & 1], ivec2(a), 0).x);\n"
        if kind < 5:
            return f"{variable()} = {variable()} * 3 + {variable()};\n"
        if kind < 7:
            return f"if ({condition()}) {inner(exits)} else {inner(exits)}"
        if kind == 7:
            cases = "".join(
                f"{label}: {inner([*exits, 'break;'])} {rng.choice(['', 'break;'])}"
                for label in rng.sample(["case 0", "case 1", "case 2", "default"], 3)
            )
            return f"switch ({variable()} & 3) {{ {cases} }}\n"
        body = inner([*exits, "break;", "continue;"])
        if kind == 8:
            return f"for (;;) {{ if (++steps > 20) discard; {body} if ({condition()}) break; }}\n"
        return f"do {body} while (++steps < 9 && {condition()});\n"

    helper = block(2, ["return a;", "if (b == 1) discard;"], calls=False)
    body = block(3, ["if (b == 1) discard; else return;"], calls=True) + block(2, ["return;"], calls=True)
    return f"""{OPENING}int helper(int a, int b, int c, int d) {{ int steps = 0; {helper} return a + b; }}
void main() {{ int a = given.x, b = given.y, c = given.z, d = given.w, steps = 0;
{body} result = ivec4(a, b, c, d); }}"""


def apply(module, passes):
    output = module.with_name("out.spv")
    said = run(VKHONE, "opt", module, "-o", output, "--passes", passes).stderr
    require("warning" not in said, said)
    validate(output)
    return output


def check(number):
    with scratch() as work:
        source = work / "generated.frag"
        source.write_text(generate(random.Random(number)))
        module = compile_shader(source, work / "in.spv", options=["-gV"] if number % 4 == 3 else [])
        steps = (
            "--eliminate-dead-branches",
            "--ssa-rewrite",
            "--redundancy-elimination",
            "--simplify-instructions",
        )
        run(tool("spirv-opt"), *steps, module, "-o", module)
        demoted = apply(module, "discard-to-demote")
        require("OpKill" not in disassemble(demoted), "a discard is left")
        run(INTERPRETER, "compare", module, demoted)

        without_switches = apply(module, "switch-to-if")
        require(not any("OpSwitch" in line for line in disassemble(without_switches)), "a switch is left")
        run(INTERPRETER, "compare", module, without_switches)
        run(INTERPRETER, "compare", module, apply(module, "bound-loops=21"))

        # The interpreter stops at OpUnreachable, so compare invocations one at a time and pass over those.
        (work / "in.spvasm").write_text(re.sub("OpKill", "OpUnreachable", "\n".join(disassemble(module))))
        compile_shader(work / "in.spvasm", module)
        broken_out = apply(module, "unreachable-in-loop")
        for seed in range(4):
            options = ("--invocations", 1, "--seed", seed)
            before = run(INTERPRETER, "run", module, *options, status=None)
            if before.returncode == 0:
                require(
                    run(INTERPRETER, "run", broken_out, *options).stdout == before.stdout, "results differ"
                )


if __name__ == "__main__":
    check_all({f"generated {n}": partial(check, n) for n in range(int(sys.argv[1]) if sys.argv[1:] else 12)})
