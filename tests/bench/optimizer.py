"""The optimizer alone, beside spirv-opt: speed, size, what fires, and how it scales."""

import array
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from bench.table import median_ratio, print_table, ratio
from support.growth import SHAPES, grow
from support.harness import BUILD, VKHONE, run, tool

MEASURE = BUILD / "tests/bench/vkhone_measure"
MAGIC, HEADER_WORDS, OP_FUNCTION = 0x07230203, 5, 54
MIB = 1 << 20
PEER_PATIENCE = 10e6  # microseconds, for one set


@dataclass
class Measurement:
    given: Path
    output: Path
    first: float  # microseconds
    best: float
    peak: int = 0  # bytes
    rewrites: dict = field(default_factory=dict)


def count_instructions(module):
    """Those inside functions, and all."""
    words = array.array("I", module.read_bytes())
    if words[0] != MAGIC:
        words.byteswap()
    offset, inside, total = HEADER_WORDS, 0, 0
    while offset < len(words):
        length, opcode = divmod(words[offset], 1 << 16)
        inside += bool(inside or opcode == OP_FUNCTION)
        total += 1
        offset += length
    return inside, total


def total_instructions(modules):
    counts = [count_instructions(module) for module in modules]
    return sum(inside for inside, _ in counts), sum(total for _, total in counts)


class Optimizers:
    """Measures each set once with each pass list, and keeps the outputs in FOLDER/PASSES/SET."""

    def __init__(self, sets, folder):
        self.sets, self.folder, self._known = sets, folder, {}

    def measure_modules(self, modules, passes, name):
        """A measurement of each module, or None where the optimizer refuses it or crashes."""
        outputs = self.folder / (f"spirv-opt{passes}" if passes[0] == "-" else passes) / name
        outputs.mkdir(parents=True, exist_ok=True)
        figures = []
        while len(figures) < len(modules):
            done = run(MEASURE, passes, outputs, *modules[len(figures) :], status=None, timeout=None)
            figures += map(json.loads, done.stdout.splitlines()[1:])
            if done.returncode:
                print(f"{passes} crashed on {modules[len(figures)]}", file=sys.stderr)
                figures.append({})
        return [
            Measurement(m, outputs / m.name, **f) if f else None
            for m, f in zip(modules, figures, strict=True)
        ]

    def measure(self, name, passes):
        if (name, passes) not in self._known:
            self._known[name, passes] = self.measure_modules(self.sets[name], passes, name)
        return self._known[name, passes]

    def forget(self, name):
        self._known = {key: value for key, value in self._known.items() if key[0] != name}

    def pairs(self, name, passes, flag):
        """Our measurements and spirv-opt's, of the modules that both accept."""
        both = [
            pair
            for pair in zip(self.measure(name, passes), self.measure(name, flag), strict=True)
            if all(pair)
        ]
        return [ours for ours, _ in both], [theirs for _, theirs in both]


def peer_version():
    return run(MEASURE, "-O", ".").stdout.strip()


def speed_rounds(optimizers, name, rounds):
    """Pairs of fresh processes, one right after the other, until the peer has used up its time."""
    results, spent = [], 0
    while len(results) < rounds and spent < PEER_PATIENCE:
        optimizers.forget(name)
        results.append(optimizers.pairs(name, "default", "-O"))
        spent += sum(m.first for m in results[-1][1])
    return results


def speed(optimizers, rounds):
    rows = []
    for name, modules in optimizers.sets.items():
        our_runs, peer_runs = zip(*speed_rounds(optimizers, name, rounds), strict=True)
        first, peer_first = ([sum(m.first for m in side) for side in runs] for runs in (our_runs, peer_runs))
        best, peer_best = ([sum(m.best for m in side) for side in runs] for runs in (our_runs, peer_runs))
        _, instructions = total_instructions(m.given for m in our_runs[0])
        times = (f"{median(first) / 1e3:.2f}", f"{median(peer_first) / 1e3:.1f}")
        speedups = (
            (median_ratio(peer_first, first, 0), median_ratio(peer_best, best, 0))
            if instructions
            else ("-", "-")
        )
        accepted = f"{len(our_runs[0])} of {len(modules)}"
        rows.append(
            (name, accepted, len(first), *times, ratio(median(first) * 1e3, instructions, 0), *speedups)
        )
    header = (
        "Set",
        "Modules",
        "Rounds",
        "vkhone ms",
        "spirv-opt ms",
        "ns/instruction",
        "Speed-up",
        "Best of 5",
    )
    title = "Speed of `default` and of `spirv-opt -O`, on each module's first run; median and range"
    print_table(title, header, rows)


def count_executed(program, modules, folder):
    """The instructions that the processor executes inside vkhone_optimize, by callgrind."""
    profile = folder / "callgrind.out"
    counting = ("--tool=callgrind", "--toggle-collect=vkhone_optimize", f"--callgrind-out-file={profile}")
    optimizing = ("opt", "--jobs=1", "--out-dir", folder / "counted", *modules)
    run(tool("valgrind"), *counting, program, *optimizing, timeout=None)
    return int(re.search(r"^summary: (\d+)", profile.read_text(), re.MULTILINE)[1])


def executed(sets, baseline, folder):
    """`baseline` is another build of the command line, or None."""
    rows, ratios = [], []
    for name, modules in sets.items():
        count = count_executed(VKHONE, modules, folder)
        row = (name, count, ratio(count, total_instructions(modules)[1], 0))
        if baseline:
            before = count_executed(baseline, modules, folder)
            ratios.append(count / before)
            row += (before, ratio(count, before, 3))
        rows.append(row)
    header = ("Set", "Executed", "For each SPIR-V instruction")
    if baseline:
        header += ("Baseline", "Ratio")
        rows.append(("median", "", "", "", f"{median(ratios):.3f}"))
    print_table("Instructions executed by `default`", header, rows)


def size(optimizers):
    rows = []
    for name in optimizers.sets:
        ours, theirs = optimizers.pairs(name, "default,-unroll", "-O")
        given, _ = total_instructions(m.given for m in ours)
        (inside, total), (peer_inside, peer_total) = (
            total_instructions(m.output for m in side) for side in (ours, theirs)
        )
        rows.append(
            (name, given, inside, peer_inside, ratio(inside, peer_inside, 3), ratio(total, peer_total, 3))
        )
    header = ("Set", "Given", "vkhone", "spirv-opt", "Ratio", "Ratio of all instructions")
    print_table(
        "Instructions inside functions after `default,-unroll` and after `spirv-opt -O`", header, rows
    )


def small(optimizers):
    rows = []
    for name in optimizers.sets:
        ours, theirs = optimizers.pairs(name, "size", "-Os")
        outputs = (sum(m.output.stat().st_size for m in side) for side in (ours, theirs))
        rows.append((name, sum(m.given.stat().st_size for m in ours), *outputs))
    rows.append(("all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])))
    header = ("Set", "Given", "vkhone", "spirv-opt", "Ratio")
    print_table("Bytes after `-Os`", header, [(*row, ratio(*row[-2:], 3)) for row in rows])


def passes(optimizers):
    sets = {name: [m.rewrites for m in optimizers.measure(name, "default") if m] for name in optimizers.sets}
    fired = dict.fromkeys(
        p for all_counts in sets.values() for counts in all_counts for p, n in counts.items() if n
    )
    rows = [
        (name, *(f"{sum(c[p] for c in counts):,} in {sum(c[p] > 0 for c in counts)}" for p in fired))
        for name, counts in sets.items()
    ]
    print_table(
        "Rewrites by each pass of `default` that fired, and in how many modules", ("Set", *fired), rows
    )


def scaling(optimizers, rounds):
    def share_of_allowance(m):
        return m.peak / (20 * (m.given.stat().st_size + m.output.stat().st_size) + MIB)

    rows = []
    for shape in SHAPES:
        sizes = {"nest": (100, 1000), "dag": (24, 240)}.get(shape, (500, 5000))
        modules = [grow(shape, n, optimizers.folder) for n in sizes]
        runs = [optimizers.measure_modules(modules, "default", "shapes") for _ in range(rounds)]
        one, ten = sorted(runs, key=lambda pair: all(pair) and pair[1].best / pair[0].best)[rounds // 2]
        name = f"{shape} {sizes[0]}, {sizes[1]}"
        if one and ten:
            times = (f"{one.best / 1e3:.2f}", f"{ten.best / 1e3:.2f}", ratio(ten.best, one.best, 1))
            share = max(map(share_of_allowance, (one, ten)))
            rows.append((name, *times, ten.peak >> 10, ratio(ten.peak, one.peak, 1), f"{share:.2f}"))
        else:
            rows.append((name, "skipped", *"-----"))
    header = (
        "Shape",
        "ms",
        "ms at 10x",
        "Ratio",
        "Peak KiB at 10x",
        "Ratio",
        "Peak / (20 (in + out) + 1 MiB)",
    )
    print_table(f"Ten times the input, with `default`; the median of {rounds}", header, rows)
