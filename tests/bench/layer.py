"""What a user of the layer feels: cache hits, and programs' start-up."""

import itertools
import time
from statistics import median

from apps.programs import private_display, programs
from bench.table import median_ratio, print_table, ratio
from support.drivers import DRIVERS
from support.harness import BUILD, VKHONE, Skip, require, run, scratch, shader_records


def alternating(rounds, a, b):
    """The results of a() and of b(), which take turns at going first."""
    results = [(a(), b()) if i % 2 else (b(), a())[::-1] for i in range(rounds)]
    return zip(*results, strict=True)


def loading_time(modules, folder, cache, *settings):
    """The microseconds that the layer reports for modules whose lookup ends as `cache` says."""
    report = folder / "report.jsonl"
    report.unlink(missing_ok=True)
    layer = (VKHONE, "run", "--cache-dir", folder / "cache", "--report", report, *settings, "--")
    run(*layer, BUILD / "tests/bench/vkhone_load", *modules)
    records = [record for record in shader_records(report) if record["result"] == "optimized"]
    require(not cache or all(record["cache"] == cache for record in records), f"expected a {cache} each time")
    return sum(record["microseconds"] for record in records)


def cache(sets, rounds):
    rows = []
    for name, modules in sets.items():
        times = []
        for _ in range(rounds):
            with scratch() as folder:
                uncached = loading_time(modules, folder, None, "--cache-size", "0")
                times.append(
                    (uncached, loading_time(modules, folder, None), loading_time(modules, folder, "hit"))
                )
        uncached, miss, hit = map(median, zip(*times, strict=True))
        rows.append((name, f"{uncached / 1e3:.2f}", ratio(miss, uncached), ratio(hit, uncached)))
    header = ("Set", "No disk cache ms", "Miss / no disk cache", "Hit / no disk cache")
    print_table(
        f"The layer's time in vkCreateShaderModule, in a new process; median of {rounds}", header, rows
    )


def starting_programs():
    """Each FFmpeg's lightest and heaviest filter, and GTK, on the last of their lavapipes that is there."""
    for program in programs():
        if program.name.endswith(("/gblur_vulkan", "/libplacebo", "gtk")):
            for driver in (name for name in reversed(program.drivers) if "lavapipe" in name):
                try:
                    variables = DRIVERS[driver]()
                    program.check_installed()
                except Skip as reason:
                    print(f"skipped: {program.name} on {driver}: {reason}")
                else:
                    yield f"{program.name} on {driver}", program, variables
                    break


def startup(rounds):
    rows = []
    with private_display(), scratch() as folder:
        fresh = (("--cache-dir", folder / f"cache-{i}") for i in itertools.count())

        def seconds(program, variables, *wrapper):
            start = time.perf_counter()
            program.run(folder, variables, wrapper)
            return time.perf_counter() - start

        for name, *job in starting_programs():
            seconds(*job)  # brings the program's files into memory
            plain, layered = alternating(
                rounds,
                lambda job=job: seconds(*job),
                lambda job=job: seconds(*job, VKHONE, "run", *next(fresh), "--"),
            )
            rows.append(
                (name, f"{median(plain):.2f}", f"{median(layered):.2f}", median_ratio(layered, plain))
            )
    header = ("Program", "Without s", "With s", "With / without")
    print_table(f"A whole short run, with every cache cold; median and range of {rounds}", header, rows)


def capture(folder):
    """Dumps the shaders of the programs that are installed into a folder for each."""
    with private_display(), scratch() as work:
        for _, program, variables in starting_programs():
            dump = folder / program.name.partition("/")[0]
            dump.mkdir(parents=True, exist_ok=True)
            program.run(work, variables, (VKHONE, "run", "--passes", "none", "--dump-dir", dump, "--"))
    for sent in list(folder.glob("*/*.out.spv")):
        sent.unlink()
