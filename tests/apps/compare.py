"""Runs real programs without the layer, with it twice, while it learns, and under the rules that it learned.

The results must be the same, every shader must be optimized, and the second run with the layer must find
them all in the cache. A program that fails on a driver without the layer is skipped there. The cases named
"find" search for a shader with `vkhone find`.
"""

import argparse
import os
import re
from functools import partial
from pathlib import Path

from apps import finding
from apps.learned import count_variants
from apps.programs import private_display, programs
from support.drivers import DRIVERS
from support.harness import VKHONE, Failure, Skip, check_all, require, scratch, shader_records, skip

QUICK = r"^(ffmpeg-5/(gblur|libplacebo).*|vkcube|piglit.*) on lavapipe$"


def compare(program, driver_name, settings, learns):
    driver = DRIVERS[driver_name]()
    with scratch() as folder:
        try:
            expected = program.run(folder, driver)
        except Failure as failure:
            raise Skip(f"it fails without the layer: {str(failure).splitlines()[0][:120]}") from None

        def same_result(when, command, *options):
            """Returns the report's records."""
            report = folder / f"{when}.jsonl"
            layer = (
                VKHONE,
                command,
                *options,
                "--cache-dir",
                folder / "cache",
                "--report",
                report,
                *settings,
                "--",
            )
            result = program.run(folder, driver, layer)
            require(
                program.agree(result, expected),
                f"{when} the result is {result!s:.300}, not {expected!s:.300}",
            )
            return shader_records(report)

        cold = same_result("with a cold cache", "run")
        require_optimized(cold)
        warm = same_result("with a warm cache", "run")
        require_optimized(warm)
        for record in warm:
            require(record["cache"] == "hit", f"not in the cache: {record}")
        if not learns:
            return f"{len(warm)} shaders"

        rules = folder / "learned.rules"
        same_result("while learning", "learn", "-o", rules)
        if count_variants(rules):
            require_optimized(same_result("under learned rules", "run", "--rules", rules))
        return f"{len(warm)} shaders, {count_variants(rules)} variants learned"


def require_optimized(records):
    require(records, "the layer saw no shader")
    for record in records:
        require(record["result"] == "optimized", f"not optimized: {record}")


def main():
    parser = argparse.ArgumentParser(prog="scripts/apps", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="chooses among names like 'gtk on lavapipe'")
    parser.add_argument("--quick", action="store_true", help="a few seconds' worth, without learning")
    parser.add_argument("--piglit", type=int, default=150, metavar="N", help="how many of its tests to run")
    parser.add_argument("--passes", default="default")
    parser.add_argument("--dump-dir", type=Path, help="keeps the shaders, as given and as optimized")
    arguments = parser.parse_args()
    if os.environ.get("VKHONE_SANITIZE"):
        skip("a program built without sanitizers cannot load a layer built with them")
    settings = ["--passes", arguments.passes]
    if arguments.dump_dir:
        settings += ["--dump-dir", arguments.dump_dir.resolve()]

    cases = {
        f"{program.name} on {driver}": partial(compare, program, driver, settings, learns=not arguments.quick)
        for program in programs(3 if arguments.quick else arguments.piglit)
        for driver in program.drivers
    } | finding.CASES
    pattern = QUICK if arguments.quick else arguments.pattern
    with private_display():
        check_all({name: case for name, case in cases.items() if re.search(pattern, name)})


if __name__ == "__main__":
    main()
