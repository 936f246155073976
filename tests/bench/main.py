"""Measures vkhone beside spirv-opt, in the same run, and with the layer beside without it."""

import argparse
import os
import re
import sys
from functools import cache
from pathlib import Path

from bench import compilers, layer, optimizer, programs, scale, workload
from bundle.pack import pack
from support.drivers import DRIVERS
from support.gpu_compilers import GPUS
from support.harness import BUILD, Failure, Skip, scratch
from support.spirv import module_sets

TABLES = {
    "speed": "time beside spirv-opt -O, in process and with its validator off",
    "executed": "instructions that the optimizer executes, by callgrind",
    "size": "instructions beside spirv-opt -O",
    "small": "bytes with -Os",
    "passes": "how often each pass fires",
    "scaling": "time and memory for ten times the input",
    "cache": "a cache hit and a miss beside optimizing",
    "many": "time, disk space and memory with 100,000 modules, on a driver that does nothing",
    "compilers": "statistics and compile time on Mesa's GPU compilers, with no GPU; DIR defaults to VKHONE_CORPUS",
    "kernels": "run time and pipeline creation, with the layer and without",
    "specialization": "the same for an ubershader under several specialization values",
    "learned": "the same for a kernel under rules from vkhone learn",
    "programs": "Dolphin, llama.cpp, FFmpeg, GTK and three.js under rules from vkhone learn",
    "tuned": "the same under rules from vkhone tune",
    "startup": "cold start-up of FFmpeg and GTK, with the layer and without",
}
USUAL = ("speed", "size")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="DIR",
        help="each folder of .spv or .spvasm files in it is a set (default: the tests' shaders, "
        "and those captured from FFmpeg and GTK)",
    )
    tables = parser.add_argument_group("tables", f"The default is --{' --'.join(USUAL)}.")
    for name, summary in TABLES.items():
        tables.add_argument(f"--{name}", dest="tables", action="append_const", const=name, help=summary)
    tables.add_argument("--all", dest="tables", action="store_const", const=list(TABLES), help="every table")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="for the tables of times")
    parser.add_argument("--modules", type=int, default=100_000, metavar="N", help="for --many")
    parser.add_argument(
        "--driver", choices=DRIVERS, help="for the kernels (default: the GPU, or else lavapipe)"
    )
    parser.add_argument(
        "--gpu",
        action="append",
        choices=GPUS,
        help="for --compilers (default: radv and nvk), and for the cost of --programs' variants; may be repeated",
    )
    parser.add_argument(
        "--out-dir",
        type=Path,
        metavar="DIR",
        help="keeps both optimizers' outputs, the statistics and the rules",
    )
    parser.add_argument("--baseline", type=Path, metavar="VKHONE", help="another build, for --executed")
    parser.add_argument("--only", default="", metavar="PATTERN", help="chooses among the real programs")
    parser.add_argument(
        "--bundle", type=Path, metavar="DIR", help="only makes a folder that measures another machine"
    )
    arguments = parser.parse_args()
    if min(arguments.rounds, arguments.modules) < 1:
        parser.error("--rounds and --modules must be at least 1")
    return arguments


def find_sets(folders, work):
    if not folders:
        (work / "captured").mkdir()
        layer.capture(work / "captured")
        folders = [BUILD / "kernels", BUILD / "cases", work / "captured"]
    return module_sets(folders, work / "assembled") or sys.exit("scripts/bench: found no module")


def compiler_tables(arguments, sets, work):
    corpus = [Path(name) for name in os.environ.get("VKHONE_CORPUS", "").split(":") if name]
    chosen = find_sets(corpus, work) if corpus and not arguments.folders else sets()
    for gpu in arguments.gpu or ("radv", "nvk"):
        compilers.compare(gpu, chosen, arguments.rounds, arguments.out_dir or work)


def main():
    arguments = parse_arguments()
    if arguments.bundle:
        pack(arguments.bundle)
        return
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else 'Unknown processor'}; SPIRV-Tools {optimizer.peer_version()}")
    with scratch() as work:
        kept = (arguments.out_dir or work).resolve()
        # Finding the modules may take seconds, and not every table needs them.
        sets = cache(lambda: find_sets(arguments.folders, work))
        optimizers = cache(lambda: optimizer.Optimizers(sets(), kept))
        printers = {
            "speed": lambda: optimizer.speed(optimizers(), arguments.rounds),
            "executed": lambda: optimizer.executed(sets(), arguments.baseline, work),
            "size": lambda: optimizer.size(optimizers()),
            "small": lambda: optimizer.small(optimizers()),
            "passes": lambda: optimizer.passes(optimizers()),
            "scaling": lambda: optimizer.scaling(optimizer.Optimizers({}, work), arguments.rounds),
            "cache": lambda: layer.cache(sets(), arguments.rounds),
            "many": lambda: scale.many_modules(sets(), arguments.modules),
            "compilers": lambda: compiler_tables(arguments, sets, work),
            "kernels": lambda: workload.kernels(arguments.driver, arguments.rounds),
            "specialization": lambda: workload.specialization(arguments.driver, arguments.rounds),
            "learned": lambda: workload.learned(arguments.driver, arguments.rounds),
            "programs": lambda: programs.learned(arguments.only, arguments.rounds, arguments.gpu or (), kept),
            "tuned": lambda: programs.tuned(arguments.only, arguments.rounds, kept),
            "startup": lambda: layer.startup(arguments.rounds),
        }
        for name in arguments.tables or (["compilers"] if arguments.gpu else USUAL):
            printers[name]()


if __name__ == "__main__":
    try:
        main()
    except (Failure, Skip) as trouble:
        sys.exit(f"scripts/bench: {trouble}")
