"""Real programs on the new lavapipe, without the layer and under the rules that vkhone writes for them.

Times are CPU times, because other work on the machine disturbs them least. A program that prints lines such as
"ms a frame: 12.5" is judged by those, and any other by its whole run.
"""

import re
import resource
from dataclasses import replace
from statistics import median

from apps.learned import count_variants, never_matching
from apps.programs import DRIVER_CACHE, private_display, steady_programs
from bench.table import median_ratio, print_table
from support.drivers import new_lavapipe
from support.harness import VKHONE, Skip, scratch

WITHOUT = "without"
TUNING = ("--max-runs", "8", "--time-limit", "20")


def children_milliseconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e3


class Trial:
    """The ways to run one program, and what each run gave."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        self.driver = new_lavapipe() | DRIVER_CACHE
        self.sides = {WITHOUT: (program, ())}
        self.results = set()
        self.times = {}  # by unit, then by side

    def layer(self, command, *options):
        return (VKHONE, command, *options, "--cache-dir", self.folder / "cache", "--")

    def write_rules(self, command, *options):
        rules = self.folder / f"{command}.rules"
        rules.touch()
        self.program.output(self.folder, self.driver, self.layer(command, "-o", rules, *options))
        return rules

    def add_side(self, name, rules):
        self.sides[name] = (self.program, self.layer("run", "--rules", rules))

    def run(self, side):
        program, wrapper = self.sides[side]
        start = children_milliseconds()
        output = program.output(self.folder, self.driver, wrapper)
        whole = {"ms a run": children_milliseconds() - start}
        if program is self.program:
            self.results.add(str(program.result(output, self.folder)))
        return {
            unit: float(time) for unit, time in re.findall(r"^(ms a .*): (.*)", output, re.MULTILINE)
        } or whole

    def measure(self, rounds):
        """The first run of each side fills the caches. Each round then starts with another side."""
        sides = list(self.sides)
        for side in sides:
            self.run(side)
        for i in range(rounds):
            for side in sides[i % len(sides) :] + sides[: i % len(sides)]:
                for unit, time in self.run(side).items():
                    self.times.setdefault(unit, {}).setdefault(side, []).append(time)

    def rows(self, rules, sides):
        verdict = (
            "DIFFERENT" if len(self.results) > 1 else "unchecked" if self.results == {"None"} else "same"
        )
        for unit, times in self.times.items():
            speed_ups = (
                median_ratio(times[WITHOUT], times[side]) if side in times else "-" for side in sides
            )
            yield (
                self.program.name,
                verdict,
                count_variants(rules),
                f"{median(times[WITHOUT]):.1f} {unit}",
                *speed_ups,
            )


def trials(pattern):
    with private_display():
        for program in steady_programs():
            if not re.search(pattern, program.name):
                continue
            try:
                program.check_installed()
            except Skip as reason:
                print(f"skipped: {program.name}: {reason}")
                continue
            with scratch() as folder:
                yield Trial(program, folder)


def print_speed_ups(title, rounds, sides, rows):
    header = ("Program", "Result", "Variants", "Without the layer", *sides)
    print_table(
        f"{title}: speed-up over no layer, on new-lavapipe; median and range of {rounds}", header, rows
    )


def learned(pattern, rounds):
    sides = hit, miss, own = ("Learned rules", "No variant matches", "Its own specialized shaders")
    rows = []
    for trial in trials(pattern):
        rules = trial.write_rules("learn")
        trial.add_side(hit, rules)
        if count_variants(rules):
            stale = rules.with_name("stale.rules")
            stale.write_text(never_matching(rules.read_text()))
            trial.add_side(miss, stale)
        if trial.program.name.startswith("dolphin/"):
            trial.sides[own] = (replace(trial.program, command=(*trial.program.command, "--specialized")), ())
        trial.measure(rounds)
        rows += trial.rows(rules, sides)
    print_speed_ups("Real programs after vkhone learn", rounds, sides, rows)


def tuned(pattern, rounds):
    sides = ("Tuned rules",)
    rows = []
    for trial in trials(pattern):
        rules = trial.write_rules("tune", *TUNING)
        trial.add_side(*sides, rules)
        trial.measure(rounds)
        rows += trial.rows(rules, sides)
    print_speed_ups("Real programs after vkhone tune", rounds, sides, rows)
