"""Instruments each entry point of other people's modules. None may gain a kind of spirv-val error."""

import sys

from corpus.check import new_error
from support.harness import BUILD, corpus_folders, in_parallel, run, scratch
from support.spirv import all_modules


def main():
    with scratch() as work:
        modules = all_modules(corpus_folders(), work / "assembled")
        done = run(BUILD / "tests/learn/observe_tool", "instrument", work, *modules, status=None)
        refusals = done.stderr.splitlines()

        def fault(output):
            module = modules[int(output.name.partition("-")[0])]
            error = new_error(module, output)
            return error and f"{module}: {error}"

        outputs = sorted(work.glob("*.spv"))
        faults = list(filter(None, in_parallel(fault, outputs)))
    print(*refusals, *faults, sep="\n")
    print(f"{len(outputs) - len(faults)} passed, {len(faults)} failed, {len(refusals)} refused")
    if not outputs or faults or done.returncode not in (0, 1) or len(refusals) > len(modules) / 100:
        sys.exit("there must be modules, none that fails, and at most 1% refused")


if __name__ == "__main__":
    main()
