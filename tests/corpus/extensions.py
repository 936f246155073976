"""Checks a case for each recent extension in extensions/, as tests/cases/check.py does.

A case with a line "DECLINED: reason" must instead come back unchanged, for that reason.
"""

import re
from functools import partial
from pathlib import Path

from cases.check import check_case, in_interpreter
from support.harness import VKHONE, Failure, Skip, check_all, require, run, scratch
from support.spirv import compile_shader, directives, validate


def skip_unless_tools_know(source, folder):
    """These extensions may be newer than the newest SPIRV-Tools that can be installed."""
    probe = folder / "capabilities.spvasm"
    probe.write_text("\n".join(re.findall(r"^OpCapability \w+", source.read_text(), re.MULTILINE)))
    try:
        compile_shader(probe, folder / "capabilities.spv")
    except Failure:
        raise Skip("this spirv-as does not know its capabilities") from None


def check_declined(source, reason, folder):
    given, output = compile_shader(source, folder / "given.spv"), folder / "output.spv"
    validate(given)
    warning = run(VKHONE, "opt", given, "-o", output, "--specialize").stderr
    require(reason in warning, f"the warning is {warning!r}")
    require(output.read_bytes() == given.read_bytes(), "the module changed")


def check(source):
    with scratch() as folder:
        skip_unless_tools_know(source, folder)
        for reason in directives(source, "DECLINED"):
            return check_declined(source, reason, folder)
    return check_case(source, in_interpreter)


if __name__ == "__main__":
    sources = sorted(Path(__file__).with_suffix("").iterdir())
    check_all({source.name: partial(check, source) for source in sources})
