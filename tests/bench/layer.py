"""What a user of the layer feels: cache hits, kernels' run times, and programs' start-up."""

import itertools
import time
from statistics import median

from apps.programs import private_display, programs
from bench.table import median_ratio, print_table, ratio
from support.drivers import DRIVERS
from support.harness import BUILD, VKHONE, Skip, environment, require, run, scratch, shader_records

UNCACHED = (VKHONE, "run", "--cache-size", "0", "--")
NO_DRIVER_CACHES = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}
CPU_GROUPS = 64  # fewer would mostly measure the cost of starting a dispatch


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
        rows.append((name, *(f"{t / 1e3:.2f}" for t in (uncached, miss, hit)), ratio(hit, uncached)))
    header = ("Set", "No disk cache ms", "Miss ms", "Hit ms", "Hit / no disk cache")
    print_table(
        f"The layer's time in vkCreateShaderModule, in a new process; median of {rounds}", header, rows
    )


def kernels(driver, rounds):
    variables = environment(**NO_DRIVER_CACHES | (DRIVERS[driver]() if driver else {}))
    size = ("--groups", CPU_GROUPS) if driver else ()
    devices = set()

    def workload(*wrapper):
        done = run(*wrapper, BUILD / "bin/vkhone-workload", "--times", *size, env=variables, timeout=None)
        devices.update(line for line in done.stderr.splitlines() if line.startswith("device: "))
        lines = (line.split() for line in done.stdout.splitlines())
        return {name: dict(zip(fields[::2], fields[1::2], strict=True)) for name, *fields in lines}

    plain, layered = alternating(rounds, workload, lambda: workload(*UNCACHED))
    rows = []
    for name in plain[0]:
        row = [name, "same" if len({r[name]["sum"] for r in plain + layered}) == 1 else "DIFFERENT"]
        for key in ("gpu", "create"):
            before, after = ([float(r[name][key]) for r in side] for side in (plain, layered))
            row += [f"{median(before):.3f}", median_ratio(before, after)]
        rows.append(row)
    header = ("Kernel", "Result", "Run ms without", "Speed-up", "Cold creation ms without", "Speed-up")
    print_table(
        f"Kernels with the layer and without; median and range of {rounds}; {devices.pop()}", header, rows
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
