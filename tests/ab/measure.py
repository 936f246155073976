"""Measures `vkhone ab` and `vkhone tune` on real runs, and prints Markdown. It needs a quiet machine."""

import argparse
import json
import os
import statistics

from ab.playing import replacements, scene
from ab.slowdown import dolphin
from bench.table import print_table
from support.harness import BUILD, VKHONE, run, scratch

WORKLOAD = BUILD / "bin/vkhone-workload"
LONG = ("env", "HEAVY_ROUNDS=20000")  # so that the cost of a dispatch does not dilute the planted 10%
IN_RUNS = ("--", *LONG, *scene("compute", 6))
IN_FRAMES = ("--live", "--", *LONG, *scene("compute", 120))


def ab(*arguments):
    return json.loads(run(VKHONE, "ab", "--json", "-", *arguments, timeout=None).stdout)


def interval(result):
    return f"{result['speedup']:.3g} ({result['low']:.3g} to {result['high']:.3g})"


def false_verdicts(trials):
    rows = []
    for name, arguments in (("Separate runs", IN_RUNS), ("`--live`", IN_FRAMES)):
        wrong = 0
        for _ in range(trials):
            report = ab("--a", "none", "--b", "none", *arguments)
            wrong += any(
                result["verdict"] != "inconclusive" for result in (report["whole"], *report["pipelines"])
            )
        rows.append((name, f"{wrong} of {trials}"))
    print_table("A against A", ("Method", "Experiments with any verdict"), rows)


def planted(trials):
    rows = []
    with scratch() as folder:
        slower = replacements(folder / "slower", "slower")
        for name, arguments in (("Separate runs", IN_RUNS), ("`--live`", IN_FRAMES)):
            reports = [ab("--a-replace-dir", slower, "--b", "none", *arguments) for _ in range(trials)]
            heavy = [report["pipelines"][0] for report in reports]
            found = sum(result["verdict"] == "faster" for result in heavy)
            speedup = statistics.median(result["speedup"] for result in heavy)
            runs = statistics.median(report["runs"] for report in reports)
            rows.append((name, f"{found} of {trials}", f"{speedup:.3f}", f"{runs:g}"))
    print_table("A has 10% more work", ("Method", "Found", "Median speed-up", "Median runs"), rows)


def seconds(command, *settings):
    """CPU time, which on lavapipe includes the device's, and which other work on the machine hardly changes."""
    before = os.times()
    run(VKHONE, "run", *settings, "--", *command, timeout=None)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def overhead(_):
    rows = []
    programs = (
        ("The bundled workload", (WORKLOAD,), None),
        ("10,000 submissions of one tiny dispatch", scene("light-only", 10000), 10000),
        ("20 passes of 2,000 empty draws, each with a new pipeline", scene("crowd", 20), 40000),
    )
    with scratch() as folder:
        for name, command, spans in programs:
            pairs = [(seconds(command), seconds(command, "--timing", folder / "timing")) for _ in range(3)]
            off, on = map(statistics.median, zip(*pairs, strict=True))
            each = f"{(on - off) / spans * 1e6:.1f} µs" if spans else ""
            rows.append((name, f"{off:.3f} s", f"{on:.3f} s", each))
    print_table(
        "The cost of timing, in CPU time", ("Program", "Timing off", "Timing on", "For each span"), rows
    )


def tune(_):
    with scratch() as folder:
        rules = folder / "kernels.rules"
        run(VKHONE, "tune", "-o", rules, "--", WORKLOAD, timeout=None)
        print(f"\n```ini\n{rules.read_text()}```")
        by_default = {pipeline["name"]: pipeline for pipeline in ab("--", WORKLOAD)["pipelines"]}
        report = ab("--b-rules", rules, "--", WORKLOAD)
    rows = [
        (tuned["name"], interval(by_default[tuned["name"]]), interval(tuned), tuned["verdict"])
        for tuned in report["pipelines"]
    ]
    header = ("Kernel", "Default", "Tuned", "Verdict on tuned")
    print_table(f"Speed-up over untouched shaders, on {report['device']}", header, rows)


def main():
    parts = {
        "false-verdicts": false_verdicts,
        "planted": planted,
        "dolphin": dolphin,
        "overhead": overhead,
        "tune": tune,
    }
    parser = argparse.ArgumentParser(prog="scripts/bench-ab", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--trials", type=int, default=40, metavar="N", help="experiments for each rate")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name](arguments.trials)


if __name__ == "__main__":
    main()
