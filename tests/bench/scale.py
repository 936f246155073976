"""The layer with as many modules as a large game has, on a driver that does nothing."""

import json
from array import array

from bench.table import print_table, ratio
from support.harness import BUILD, environment, run, scratch

MIB = 1 << 20
HEADER_WORDS = 5
SCALAR_SPEC_CONSTANTS = (48, 49, 50)  # the opcodes; spirv-dis may be too old for the modules


def is_specializable(module):
    words, index = array("I", module.read_bytes()), HEADER_WORDS
    while index < len(words) and words[index] & 0xFFFF not in SCALAR_SPEC_CONSTANTS:
        index += max(words[index] >> 16, 1)
    return index < len(words)


def create_modules(modules, count, first=0, fate="drop", wrapper=()):
    variables = environment(VK_DRIVER_FILES=BUILD / "tests/layer/driver.json")
    program = (BUILD / "tests/bench/vkhone_many", count, first, fate, *modules)
    return json.loads(run(*wrapper, *program, env=variables, timeout=None).stdout)


def disk_space(folder):
    return sum(path.stat().st_blocks * 512 for path in (folder, *folder.iterdir()))


def many_modules(sets, count):
    modules = [module for members in sets.values() for module in members]
    sizes = [module.stat().st_size if is_specializable(module) else 0 for module in modules]
    specializable = sum(sizes[i % len(sizes)] for i in range(count))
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
            added = sorted(time - plain for time, plain in zip(times, uncached["microseconds"], strict=True))
            stalls = (f"{added[index] / 1e3:.2f}" for index in (count * 999 // 1000, -1))
            spaces = (
                disk_space(folder),
                *(result[key] - bare[key] for key in ("resident", "resident_after")),
            )
            relative = ratio(sum(times), sum(uncached["microseconds"]))
            rows.append((name, relative, *stalls, *(f"{size / MIB:.1f}" for size in spaces)))

        uncached = measure(0)
        add_row("Misses", measure("1G"))
        add_row("Hits, all modules kept", measure("1G", fate="keep"))
        add_row("Misses, limit lowered to 16M", measure("16M", first=count))
    header = (
        "Run",
        "Time / no disk cache",
        "Added ms, 99.9% of calls",
        "Added ms, worst",
        "Disk MiB",
        "Memory MiB",
        "Once destroyed MiB",
    )
    title = f"Processor time in vkCreateShaderModule for {count:,} different modules"
    print_table(
        f"{title}; those with specialization constants take {specializable / MIB:.0f} MiB", header, rows
    )
