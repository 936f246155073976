"""Runs workaround_sweep over the folders given, by default those of VKHONE_CORPUS."""

import os
import sys
from pathlib import Path

from support.harness import BUILD, in_parallel, run, scratch, skip
from support.spirv import module_sets

SWEEP = BUILD / "tests/workarounds/workaround_sweep"


def main():
    folders = [Path(f) for f in sys.argv[1:] or os.environ.get("VKHONE_CORPUS", "").split(":") if f]
    if not folders:
        skip("VKHONE_CORPUS is not set")
    if not SWEEP.exists():
        skip("the SPIRV-Tools library is not installed")
    with scratch() as work:
        modules = [module for members in module_sets(folders, work).values() for module in members]
        shares = min(len(os.sched_getaffinity(0)), len(modules) // 500 + 1)
        runs = in_parallel(lambda i: run(SWEEP, *modules[i::shares], status=None, timeout=550), range(shares))
    for done in runs:
        print(done.stdout + done.stderr)
    sys.exit(any(done.returncode for done in runs))


if __name__ == "__main__":
    main()
