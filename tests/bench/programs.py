"""Real programs on the new lavapipe, without the layer and under the rules that vkhone writes for them.

A machine's speed may change from one second to the next. So all sides run at once on one processor, which
alternates between them, and their CPU times are compared. A program that prints lines such as "ms a frame: 12.5"
is judged by those, and any other by its whole run.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import median

from apps.learned import count_variants, never_matching
from apps.programs import DRIVER_CACHE, private_display, steady_programs
from bench import frozen
from bench.table import median_ratio, print_table
from support.drivers import new_lavapipe
from support.harness import VKHONE, Skip

WITHOUT = "without"
ONE_WORKER = {"LP_NUM_THREADS": "1"}  # on a single processor lavapipe would start none
TUNING = ("--max-runs", "8", "--time-limit", "20")


def milliseconds_of_children(times):
    """From what the shell's `times` printed."""
    parts = re.findall(r"(\d+)m(\d+)\D(\d{3})s", times.splitlines()[-1])
    return sum(int(minutes) * 60000 + int(seconds + rest) for minutes, seconds, rest in parts)


class Trial:
    """The ways to run one program, and what each run gave."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        self.driver = new_lavapipe() | DRIVER_CACHE | ONE_WORKER
        self.sides = {WITHOUT: (program, ())}
        self.results = set()
        self.times = {}  # by unit, then by side

    def layer(self, command, *options):
        return (VKHONE, command, *options, "--cache-dir", self.folder / "cache", "--")

    def write_rules(self, command, *options):
        rules = self.folder / f"{command}.rules"
        rules.write_text("")
        self.program.output(self.folder, self.driver, self.layer(command, "-o", rules, *options))
        return rules

    def add_side(self, name, rules):
        self.sides[name] = (self.program, self.layer("run", "--rules", rules))

    def run(self, side):
        program, wrapper = self.sides[side]
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # of this thread, and so of its children
        times = self.folder / f"{side}.times"
        output = program.output(
            self.folder, self.driver, ("bash", "-c", '"$@" && times >"$0"', times, *wrapper)
        )
        whole = {"ms a run": milliseconds_of_children(times.read_text())}
        if program is self.program:
            self.results.add(str(program.result(output, self.folder)))
        return {
            unit: float(time) for unit, time in re.findall(r"^(ms a .*): (.*)", output, re.MULTILINE)
        } or whole

    def measure(self, rounds):
        """A first run of each side fills the caches. These follow each other, since they share some shaders."""
        with ThreadPoolExecutor(len(self.sides)) as pool:
            for side in self.sides:
                pool.submit(self.run, side).result()
            for _ in range(rounds):
                for side, figures in zip(self.sides, pool.map(self.run, self.sides), strict=True):
                    for unit, time in figures.items():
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


def trials(pattern, work):
    with private_display():
        for program in steady_programs():
            if not re.search(pattern, program.name):
                continue
            try:
                program.check_installed()
            except Skip as reason:
                print(f"skipped: {program.name}: {reason}")
                continue
            folder = work / program.name
            folder.mkdir(parents=True, exist_ok=True)
            yield Trial(program, folder)


def print_speed_ups(title, rounds, sides, rows):
    header = ("Program", "Result", "Variants", "Without the layer", *sides)
    print_table(
        f"{title}: speed-up over no layer, on new-lavapipe; median and range of {rounds}", header, rows
    )


def learned(pattern, rounds, gpus, work):
    sides = plain, hit, miss, own = (
        "No rules",
        "Learned rules",
        "No variant matches",
        "Its own specialized shaders",
    )
    rows, lessons = [], {}
    for trial in trials(pattern, work):
        dump = trial.folder / "dump"
        rules = trial.write_rules("learn", "--dump-dir", dump)
        trial.sides[plain] = (trial.program, trial.layer("run"))
        if count_variants(rules):
            trial.add_side(hit, rules)
            lessons[trial.program.name] = (rules, dump)
            stale = rules.with_name("stale.rules")
            stale.write_text(never_matching(rules.read_text()))
            trial.add_side(miss, stale)
        if trial.program.name.startswith("dolphin/"):
            trial.sides[own] = (replace(trial.program, command=(*trial.program.command, "--specialized")), ())
        trial.measure(rounds)
        rows += trial.rows(rules, sides)
    print_speed_ups("Real programs after vkhone learn", rounds, sides, rows)
    for gpu in gpus:
        frozen.compare(gpu, lessons)


def tuned(pattern, rounds, work):
    sides = ("Tuned rules",)
    rows = []
    for trial in trials(pattern, work):
        rules = trial.write_rules("tune", *TUNING)
        trial.add_side(*sides, rules)
        trial.measure(rounds)
        rows += trial.rows(rules, sides)
    print_speed_ups("Real programs after vkhone tune", rounds, sides, rows)
