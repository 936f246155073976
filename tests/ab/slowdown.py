"""Slows one of Dolphin's pixel shaders, and sets what `vkhone ab` says against the driver's CPU time."""

import json
import re
import sys

from apps.inputs import HERE
from apps.programs import private_display
from bench.table import print_table
from support.drivers import DRIVERS
from support.harness import VKHONE, Skip, environment, run, scratch, tool

ROUNDS = 600
FRAMES = 30
DOLPHIN = (sys.executable, HERE / "dolphin.py", "combiners", "--specialized", "--frames", FRAMES)

DECLARATIONS = f"""%slow_one = OpConstant %int 1
%slow_rounds = OpConstant %int {ROUNDS}
%slow_never = OpConstant %float 2
"""
# No compiler can drop the sines, since it cannot tell that they never discard.
LOOP = """%slow_place = OpLoad %v4float {place}
%slow_seed = OpCompositeExtract %float %slow_place 0
OpBranch %slow_start
%slow_start = OpLabel
OpBranch %slow_loop
%slow_loop = OpLabel
%slow_round = OpPhi %int %slow_one %slow_start %slow_next %slow_loop
%slow_value = OpPhi %float %slow_seed %slow_start %slow_sine %slow_loop
%slow_sum = OpFAdd %float %slow_value %slow_seed
%slow_sine = OpExtInst %float %1 Sin %slow_sum
%slow_next = OpIAdd %int %slow_round %slow_one
%slow_goes_on = OpSLessThan %bool %slow_round %slow_rounds
OpLoopMerge %slow_done %slow_loop DontUnroll
OpBranchConditional %slow_goes_on %slow_loop %slow_done
%slow_done = OpLabel
%slow_discards = OpFOrdEqual %bool %slow_sine %slow_never
OpSelectionMerge %slow_end None
OpBranchConditional %slow_discards %slow_kill %slow_end
%slow_kill = OpLabel
OpKill
%slow_end = OpLabel
OpReturn
"""


def slow_down(original, slowed):
    text = run(tool("spirv-dis"), "--no-indent", original).stdout
    place = re.search(r"OpDecorate (\S+) BuiltIn FragCoord", text)[1]
    text = re.sub(r"\S+ = OpFunction ", lambda first: DECLARATIONS + first[0], text, count=1)
    text = text.replace("OpReturn\n", LOOP.format(place=place), 1)
    run(tool("spirv-as"), "--target-env", "vulkan1.0", "-o", slowed, "-", input=text)


def slowdown_of_pipelines(rows):
    """Without the copies and clears in the whole, which the rasterizer does not do. A share is the slower side's."""
    a = sum(row["share"] * min(1, row["speedup"]) for row in rows)
    b = sum(row["share"] / max(1, row["speedup"]) for row in rows)
    return b / a


def measure(driver, folder):
    def vkhone(*arguments):
        variables = environment(**driver | {"MESA_SHADER_CACHE_DISABLE": "false"})
        return run(VKHONE, *arguments, "--", *DOLPHIN, env=variables, timeout=None).stdout

    def cpu_time(*settings):
        return float(re.search(r"ms a frame: (\S+)", vkhone("run", "--passes", "none", *settings))[1])

    profile = json.loads(vkhone("profile", "--passes", "none", "--dump-dir", folder, "--json", "-"))
    shaders = (folder / f"{row['shaders'][-1]}.spv" for row in profile["pipelines"] if row["commands"])
    victim = max(shaders, key=lambda path: path.stat().st_size)
    slow = folder / "slow"
    slow.mkdir()
    slow_down(victim, slow / victim.name)

    truth = cpu_time("--replace-dir", slow) / cpu_time()
    report = json.loads(vkhone("ab", "--live", "--b", "none", "--b-replace-dir", slow, "--json", "-"))
    judged = [row["shaders"][-1:] for row in report["pipelines"] if row["verdict"] != "inconclusive"]
    found = judged.count([victim.stem])
    return (
        f"{truth:.2f}",
        f"{1 / report['whole']['speedup']:.2f}",
        f"{slowdown_of_pipelines(report['pipelines']):.2f}",
        "yes" if found else "no",
        len(judged) - found,
    )


def dolphin(_):
    rows = []
    for name in ("lavapipe", "new-lavapipe"):
        try:
            with private_display(), scratch() as folder:
                rows.append((name, *measure(DRIVERS[name](), folder)))
        except Skip as reason:
            print(f"{name} is skipped: {reason}")
    header = (
        "Driver",
        "By CPU time",
        "By `ab --live`",
        "Its pipelines alone",
        "Pipeline found",
        "Other verdicts",
    )
    print_table("Dolphin's slowdown from one slowed pixel shader", header, rows)
