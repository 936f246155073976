"""Modules at and past the stated limits, under caps on memory, processor time and stack.

Past a limit `vkhone opt` must name it and hand back the original. Within them it must optimize.
"""

import os
import struct
from functools import partial

from support.growth import grow
from support.harness import VKHONE, check_all, require, run, scratch, shader_records
from support.spirv import compile_shader

MIB = 1 << 20
MAX_BOUND = 4194303
MAX_NESTING = 1023
BOUND_OFFSET = 12

PROLOGUE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%one = OpConstant %uint 1
%flag = OpSpecConstantTrue %bool
%action = OpTypeFunction %void
%shared = OpTypePointer Workgroup %uint
%sink = OpVariable %shared Workgroup"""


def assembled(folder, body, declarations=()):
    main = ["%main = OpFunction %void None %action", "%entry = OpLabel", *body, "OpReturn", "OpFunctionEnd"]
    source = folder / "given.spvasm"
    source.write_text("\n".join([PROLOGUE, *declarations, *main]))
    return compile_shader(source, folder / "given.spv", "vulkan1.0")


def nested_branches(depth, folder):
    down = [
        f"OpSelectionMerge %m{i} None\nOpBranchConditional %flag %t{i} %m{i}\n%t{i} = OpLabel"
        for i in range(depth)
    ]
    up = [f"OpStore %sink %one\nOpBranch %m{i}\n%m{i} = OpLabel" for i in reversed(range(depth))]
    return assembled(folder, down + up)


def nested_types(depth, folder):
    types = [f"%a{i + 1} = OpTypeArray {f'%a{i}' if i else '%uint'} %one" for i in range(depth)]
    types += [f"%local = OpTypePointer Function %a{depth}", f"%null = OpConstantNull %a{depth}"]
    body = ["%v = OpVariable %local Function", "OpStore %v %null", f"%all = OpLoad %a{depth} %v"]
    body += [f"%x = OpCompositeExtract %uint %all {'0 ' * depth}", "OpStore %sink %x"]
    return assembled(folder, body, types)


def call_chain(depth, folder):
    functions = [
        f"%f{i} = OpFunction %void None %action\n%l{i} = OpLabel\n"
        + (f"%c{i} = OpFunctionCall %void %f{i - 1}" if i else "OpStore %sink %one")
        + "\nOpReturn\nOpFunctionEnd"
        for i in range(depth)
    ]
    return assembled(folder, [f"%call = OpFunctionCall %void %f{depth - 1}"], functions)


def breaks_times_variables(count, folder):
    """Each break follows a store to one more variable, so the phis after the loop are `count` squared."""
    body = [f"%v{i} = OpVariable %local Function" for i in range(count)]
    body += ["OpBranch %loop\n%loop = OpLabel\nOpLoopMerge %after %latch None\nOpBranch %b0\n%b0 = OpLabel"]
    for i in range(count):
        body += [f"OpStore %v{i} %one\nOpBranchConditional %flag %after %b{i + 1}\n%b{i + 1} = OpLabel"]
    body += ["OpBranch %latch\n%latch = OpLabel\nOpBranch %loop\n%after = OpLabel"]
    body += [f"%x{i} = OpLoad %uint %v{i}\nOpStore %sink %x{i}" for i in range(count)]
    return assembled(folder, body, ["%local = OpTypePointer Function %uint"])


def hinted_loops(count, folder):
    """Finding out that each has too many rounds would use up all the work."""
    body, previous = [], "%entry"
    for i in range(count):
        body += [
            f"OpBranch %h{i}\n%h{i} = OpLabel\n%i{i} = OpPhi %uint %one {previous} %n{i} %h{i}",
            f"OpStore %sink %i{i}\n%n{i} = OpIAdd %uint %i{i} %one\n%c{i} = OpULessThan %bool %n{i} %many",
            f"OpLoopMerge %m{i} %h{i} Unroll\nOpBranchConditional %c{i} %h{i} %m{i}\n%m{i} = OpLabel",
        ]
        previous = f"%m{i}"
    return assembled(folder, body, ["%many = OpConstant %uint 5000"])


def claimed_bound(bound, folder):
    module = nested_branches(1, folder)
    words = bytearray(module.read_bytes())
    struct.pack_into("=I", words, BOUND_OFFSET, bound)
    module.write_bytes(words)
    return module


def padded(size, folder):
    module = nested_branches(1, folder)
    os.truncate(module, size)
    return module


def check(make, outcomes, memory=256 * MIB):
    """`outcomes` holds "optimized", or the words by which a reason names a limit, or both."""
    caps = ("prlimit", "--cpu=5", f"--data={memory}", "--stack=131072")
    if os.environ.get("VKHONE_SANITIZE"):  # a sanitizer's own needs are beyond any of these
        caps = ()
    with scratch() as folder:
        given, output, report = make(folder), folder / "output.spv", folder / "report.jsonl"
        run(
            *caps,
            VKHONE,
            "opt",
            "-j1",
            "-O",
            "--loop-unroll",
            given,
            "-o",
            output,
            "--report",
            report,
            env={},
        )
        (record,) = shader_records(report)
        outcome = record.get("reason", record["result"])
        require(any(words in outcome for words in outcomes), f"the outcome is: {outcome}")
        require(outcome == "optimized" or output.read_bytes() == given.read_bytes(), "it is not the original")


OPTIMIZED = ["optimized"]
EITHER = ["optimized", "limit"]
CASES = {
    "too large": (partial(padded, 64 * MIB + 4), ["size limit"]),
    "the highest bound": (partial(claimed_bound, MAX_BOUND), OPTIMIZED, 6 * MIB),
    "a bound past it": (partial(claimed_bound, MAX_BOUND + 1), ["id bound"], 6 * MIB),
    "a bound of 2^32 - 1": (partial(claimed_bound, 2**32 - 1), ["id bound"], 6 * MIB),
    "the deepest nesting": (partial(nested_branches, MAX_NESTING), OPTIMIZED),
    "nesting far past it": (partial(nested_branches, 50_000), ["nest"]),
    "6,000 breaks times 6,000 variables": (partial(breaks_times_variables, 6000), ["work limit"]),
    "types 255 deep": (partial(nested_types, 255), OPTIMIZED),
    "types 20,000 deep": (partial(nested_types, 20_000), EITHER),
    "calls 20,000 deep": (partial(call_chain, 20_000), EITHER),
    "loops and branches 1,000 deep": (partial(grow, "nest", 1000), OPTIMIZED),
    "2^40 calls": (partial(grow, "dag", 40), OPTIMIZED),
    "2^31 rounds to unroll": (partial(grow, "unroll", 2**31), OPTIMIZED),
    "3,000 hinted loops of 5,000 rounds": (partial(hinted_loops, 3000), OPTIMIZED),
    "5,000 live values": (partial(grow, "live", 5000), OPTIMIZED),
}
check_all({name: partial(check, *arguments) for name, arguments in CASES.items()})
