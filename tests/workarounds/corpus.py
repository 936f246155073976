"""Runs workaround_sweep over the folders given, by default those of VKHONE_CORPUS."""

import os
import sys
from pathlib import Path

from support.harness import BUILD, corpus_folders, in_parallel, run, scratch, skip
from support.spirv import all_modules

SWEEP = BUILD / "tests/workarounds/workaround_sweep"


def main():
    folders = [Path(name) for name in sys.argv[1:]] or corpus_folders()
    if not SWEEP.exists():
        skip("the SPIRV-Tools library is not installed")
    with scratch() as work:
        modules = all_modules(folders, work)
        shares = min(len(os.sched_getaffinity(0)), len(modules) // 500 + 1)
        runs = in_parallel(lambda i: run(SWEEP, *modules[i::shares], status=None, timeout=550), range(shares))
    for done in runs:
        print(done.stdout + done.stderr)
    sys.exit(any(done.returncode for done in runs))


if __name__ == "__main__":
    main()
