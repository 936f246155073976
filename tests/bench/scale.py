"""The layer with as many modules as a large game has, on a driver that does nothing."""

import json

from bench.table import print_table, ratio
from support.harness import BUILD, environment, run, scratch

MIB = 1 << 20


def create_modules(modules, count, first=0, fate="drop", wrapper=()):
    variables = environment(VK_DRIVER_FILES=BUILD / "tests/layer/driver.json")
    program = (BUILD / "tests/bench/vkhone_many", count, first, fate, *modules)
    return json.loads(run(*wrapper, *program, env=variables, timeout=600).stdout)


def disk_space(folder):
    return sum(path.stat().st_blocks * 512 for path in (folder, *folder.iterdir()))


def many_modules(sets, count):
    modules = [module for members in sets.values() for module in members]
    bare = create_modules(modules, count, fate="keep")
    rows = []
    with scratch() as folder:

        def measure(limit, first=0, fate="drop"):
            settings = (f"VK_HONE_CACHE_DIR={folder}", f"VK_HONE_CACHE_SIZE={limit}")
            # `vkhone run` would have the layer report each module, for its summary.
            layer = ("env", "ENABLE_VKHONE=1", f"XDG_DATA_DIRS={BUILD / 'share'}", *settings)
            return create_modules(modules, count, first, fate, layer)

        def add_row(name, result):
            times = result["microseconds"]
            added = max(time - plain for time, plain in zip(times, uncached["microseconds"], strict=True))
            sizes = (disk_space(folder), *(result[key] - bare[key] for key in ("resident", "resident_after")))
            relative = ratio(sum(times), sum(uncached["microseconds"]))
            rows.append((name, relative, f"{added / 1e3:.2f}", *(f"{size / MIB:.1f}" for size in sizes)))

        uncached = measure(0)
        add_row("Misses", measure("1G"))
        add_row("Hits, all modules kept", measure("1G", fate="keep"))
        add_row("Misses, limit lowered to 16M", measure("16M", first=count))
    header = (
        "Run",
        "Time / no disk cache",
        "Most added to a call ms",
        "Disk MiB",
        "Memory MiB",
        "Once destroyed MiB",
    )
    print_table(f"Processor time in vkCreateShaderModule for {count:,} different modules", header, rows)
