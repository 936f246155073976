"""What the default passes do to a real GPU compiler's output, and to its time."""

import json
import sys
from statistics import geometric_mean, median

from bench.table import median_ratio, print_table, ratio
from support.gpu_compilers import stats

HEADER = ["Set", "Built", "Identical", "Helped", "Hurt", "Instructions", "B / A", "Compile time, B / A"]


class Measured:
    """One set, under `none` as A and `default` as B."""

    def __init__(self, gpu, modules, rounds):
        originals = [module for module in modules if not module.name.endswith(".out.spv")]
        self.rounds = [stats(gpu, *originals, timeout=None) for _ in range(rounds)]
        self.report = self.rounds[0]
        self.counts = self.report["counts"]
        self.roles = {total["role"]: name for name, total in self.report["totals"].items() if "role" in total}
        self.instructions = self.report["totals"].get(self.roles.get("instructions"), {"a": 0, "b": 0})

    def times(self, side):
        return [report["creation_nanoseconds"][side] for report in self.rounds]

    def time_ratio(self):
        return median(b / a for a, b in zip(self.times("a"), self.times("b"), strict=True))

    def trouble(self):
        """A line on each shader that is hurt, or was not built."""
        for shader in self.report["shaders"]:
            a, b = shader["a"], shader["b"]
            if shader.get("effect") == "hurt":
                names = self.roles.values()
                changes = (f"{name} {a['statistics'][name]} to {b['statistics'][name]}" for name in names)
                yield f"- hurt: {shader['file']}: {', '.join(changes)}"
            elif "error" in a or "error" in b:
                sides = " or ".join(side.upper() for side in "ab" if "error" in shader[side])
                yield f"- not built under {sides}: {shader['file']}: {b.get('error') or a['error']}"


def row(name, sets, time):
    def count(key):
        return sum(measured.counts[key] for measured in sets)

    before, after = (sum(measured.instructions[side] for measured in sets) for side in "ab")
    built = count("built")
    return [
        name,
        f"{built:,} of {built + count('failed'):,}",
        count("identical"),
        count("helped"),
        f"{count('hurt')} ({count('hurt') / built:.1%})",
        f"{before:,} to {after:,}",
        ratio(after, before, 3),
        time,
    ]


def compare(gpu, sets, rounds, folder):
    """Prints the table, and keeps each set's statistics as FOLDER/GPU/SET.json."""
    results = {}
    for name, modules in sets.items():
        if sys.stderr.isatty():
            print(f"compiling {name} on {gpu}", file=sys.stderr)
        results[name] = Measured(gpu, modules, rounds)
        path = folder / gpu / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(results[name].report, indent=1))
    if built := {name: result for name, result in results.items() if result.counts["built"]}:
        rows = [row(name, [one], median_ratio(one.times("b"), one.times("a"))) for name, one in built.items()]
        mean = geometric_mean(one.time_ratio() for one in built.values())
        rows.append(row("All", built.values(), f"geometric mean {mean:.2f}"))
        report = next(iter(built.values())).report
        title = (
            f"{report['device'].strip()}, {report['driver']}. A is the driver alone, and B includes vkhone."
        )
        print_table(title, HEADER, rows)
    if lines := [line for result in results.values() for line in result.trouble()]:
        print("", *lines, sep="\n")
