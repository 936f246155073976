"""All invocations must reach the barriers that workgroup-barriers adds to random control flow, in one order.

Each control barrier is replaced by a call that folds its number into a word of the invocation's own.
"""

import itertools
import random
import re
import sys
from functools import partial

from support.harness import INTERPRETER, VKHONE, check_all, require, run, scratch, tool
from support.spirv import compile_shader, validate

INVOCATIONS = 16
OPENING = f"""#version 450
layout(local_size_x = {INVOCATIONS}) in;
layout(binding = 0) buffer Data {{ uint traces[]; }};
shared uint cells[{INVOCATIONS}];
uint site = 0, g = 1;
void trace() {{ traces[gl_LocalInvocationIndex] = traces[gl_LocalInvocationIndex] * 31 + site; }}
"""
LOCALS = "uint c = 2, d = 3, steps = 0, own = gl_LocalInvocationIndex, pair[2] = {4, 5};"


def generate(rng):
    def variable():
        return rng.choice(["a", "b", "c", "d", "g", "pair[1]"])

    def value():
        return rng.choice(["own", "own / 8", "pair[own & 1]"]) if rng.random() < 0.12 else variable()

    def condition():
        return f"({value()} & 3) {rng.choice(['==', '!=', '<'])} {rng.randrange(1, 4)}"

    def block(depth, exits, calls):
        body = "".join(statement(depth, exits, calls) for _ in range(rng.randint(1, 3)))
        return "{\n" + body + (rng.choice(exits) if rng.random() < 0.2 else "") + "}\n"

    def statement(depth, exits, calls):
        inner = partial(block, depth - 1, calls=calls)
        kind = rng.randrange(9 if depth else 4)
        if kind < 2:
            return "cells[own] += a;\n"
        if kind == 2 and calls:
            return f"{variable()} += helper({value()}, {variable()});\n"
        if kind < 4:
            return f"{variable()} = {variable()} * 3 + {value()};\n"
        if kind < 6:
            return f"if ({condition()}) {inner(exits)}" + (f"else {inner(exits)}" if kind == 5 else "")
        if kind == 6:
            case = partial(inner, [*exits, "break;"])
            return (
                f"switch ({value()} & 3) {{ case 0: {case()} case 1: {case()} break; default: {case()} }}\n"
            )
        body = inner([*exits, "break;", "continue;"])
        if kind == 7:
            counter = f"i{depth}"
            return (
                f"for (uint {counter} = 0; {counter} <= ({value()} & 3) && {counter} < 3; {counter}++) {body}"
            )
        return f"do {body} while (++steps < 9 && {condition()});\n"

    helper = block(2, ["return a;", "return 1;"], calls=False)
    body = "".join(block(2, ["if (b == 1) return;"], calls=True) for _ in range(4))
    return f"""{OPENING}uint helper(uint a, inout uint b) {{ {LOCALS} {helper} return a + b; }}
void main() {{ uint a = gl_WorkGroupID.x & 1, b = {rng.randrange(4)}; {LOCALS}
traces[own] = 0; trace(); cells[own] = 0; {body} }}"""


def with_traces(text):
    sites = itertools.count(1)

    def call(_):
        site = next(sites)
        return f"OpStore %site %site{site}\n%call{site} = OpFunctionCall %void %trace_"

    text = re.sub("OpControlBarrier.*", call, text)
    constants = "".join(f"%site{site} = OpConstant %uint {site}\n" for site in range(1, next(sites)))
    return re.sub(r"(?m)^(?= *%\w+ = OpFunction )", constants, text, count=1)


def check(number):
    with scratch() as work:
        source, output = work / "generated.comp", work / "out.spv"
        source.write_text(generate(random.Random(number)))
        module = compile_shader(source, work / "in.spv")
        if number % 2:
            run(tool("spirv-opt"), "--scalar-replacement", "--ssa-rewrite", module, "-o", module)
        run(VKHONE, "opt", module, "-o", output, "--passes", "workgroup-barriers")
        validate(output)
        (work / "traced.spvasm").write_text(with_traces(run(tool("spirv-dis"), output).stdout))
        traced = compile_shader(work / "traced.spvasm", module)
        traces = run(INTERPRETER, "dispatch", traced).stdout.split()[:INVOCATIONS]
        require(len(set(traces)) == 1, f"the invocations met different barriers: {traces}")
        require(int(traces[0], 16), "no barrier was reached")


if __name__ == "__main__":
    check_all({f"generated {n}": partial(check, n) for n in range(int(sys.argv[1]) if sys.argv[1:] else 12)})
