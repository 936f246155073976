"""corpus.py [COUNT]: puts every-kind.comp into a sample of VKHONE_CORPUS. The output must be valid, and the same."""

import sys
from functools import partial
from pathlib import Path

from support.harness import INTERPRETER, VKHONE, Skip, check_all, corpus_folders, require, run, scratch, tool
from support.spirv import compile_shader

DIFFERENT = 1
MAX_BYTES = 40_000


def is_valid(module):
    return run(tool("spirv-val"), "--target-env", "vulkan1.3", "--scalar-block-layout", module, status=None)


def check(module, functions, passes, output):
    if is_valid(module).returncode:
        raise Skip("it is not valid for Vulkan")
    said = run(VKHONE, "opt", module, "-o", output, "--passes", passes, "--substitute", functions).stderr
    require("not applied" not in said and "only the workarounds" not in said, said)
    verdict = is_valid(output)
    require(verdict.returncode == 0, verdict.stderr + verdict.stdout)
    compared = run(INTERPRETER, "compare", module, output, "--seeds", 1, status=None)
    if "a branch depends on an undefined value" in compared.stdout + compared.stderr:
        raise Skip("the functions branch on an operand that the shader leaves undefined")
    require(compared.returncode != DIFFERENT, compared.stdout + compared.stderr)


def main():
    found = sorted(path for top in corpus_folders() for path in top.rglob("*.spv"))
    modules = [path for path in found if path.stat().st_size < MAX_BYTES]
    count = int(sys.argv[1]) if sys.argv[1:] else 30
    with scratch() as work:
        source = Path(__file__).with_name("every-kind.comp")
        functions = compile_shader(source, work / "functions.spv", options=("--keep-uncalled",))
        check_all(
            {
                str(module): partial(check, module, functions, ("none", "default")[i % 2], work / f"{i}.spv")
                for i, module in enumerate(modules[:: len(modules) // count + 1])
            }
        )


if __name__ == "__main__":
    main()
