"""Checks the shaders given, or all in cases/, each by the lines that open it:

PASSES:    the workarounds; they are applied alone, and again with the default optimizations
TARGET:    the environment to compile for and validate against
NEEDS:     "new tools", for what Debian's SPIRV-Tools cannot assemble
RUN:       arguments for the interpreter; then BEFORE: and AFTER: are patterns in what it prints
SAME:      arguments for the interpreter, which must see no difference
LIKE:      options with which glslang makes of the same source what the interpreter must take for the result
DISPATCH:  the first words that the interpreter and the driver leave in the buffer, or "same" as before
DRAW:      the first two pixels that the driver draws over a background of -1
MUST:      a rule about the result of the workarounds alone (see support/shape.py)
WARNS:     a pattern in the warnings; without one there must be no warning
"""

import re
import sys
from functools import partial
from pathlib import Path

from support.commands import WORKLOAD
from support.drivers import lavapipe, new_lavapipe
from support.harness import (
    BUILD,
    INTERPRETER,
    NEW_TOOLS,
    SOURCE,
    VKHONE,
    check_all,
    environment,
    require,
    run,
    scratch,
)
from support.shape import check_shape
from support.spirv import TARGET, compile_shader, directives, skip_unless_tools_suffice, validate

HERE = Path(__file__).parent
DRAW = BUILD / "tests/workarounds/workaround_draw"
OTHER_STAGES = ("cover.vert", "levels.frag", "levels.tese")  # in the order that DRAW takes them


def check_runs(source, original, changed):
    arguments = []
    for key, value in re.findall(r"^(?://|;) (RUN|BEFORE|AFTER):(.*)", source.read_text(), re.MULTILINE):
        if key == "RUN":
            arguments = value.split()
            continue
        module, status = (original, None) if key == "BEFORE" else (changed, 0)
        done = run(INTERPRETER, "run", module, *arguments, status=status)
        printed = done.stdout + done.stderr
        require(re.search(value.strip(), printed, re.MULTILINE), f"{key}:{value}, but it printed\n{printed}")
    for arguments in directives(source, "SAME"):
        run(INTERPRETER, "compare", original, changed, *arguments.split())
    for options in directives(source, "LIKE"):
        expected = compile_shader(source, original.with_suffix(".expected.spv"), options=options.split())
        run(INTERPRETER, "compare", expected, changed)


def dispatch(program, module, **options):
    return [int(word, 16) for word in run(program, "dispatch", module, **options).stdout.split()]


def check_results(source, original, changed, driver=None):
    """With no driver, checks in the interpreter."""
    program, options = (WORKLOAD, {"env": environment(**driver())}) if driver else (INTERPRETER, {})
    for words in directives(source, "DISPATCH"):
        expected = dispatch(program, original, **options) if words == "same" else [*map(int, words.split())]
        found = dispatch(program, changed, **options)[: len(expected)]
        require(found == expected, f"{program.name} gave {found} for {changed.name}, not {expected}")
    for pixels in directives(source, "DRAW") if driver else []:
        others = [changed.with_name(f"{name}.spv") for name in OTHER_STAGES]
        found = run(
            DRAW, *others[: 1 if source.suffix == ".frag" else None], changed, **options
        ).stdout.strip()
        require(found == pixels, f"the driver drew {found} with {changed.name}, not {pixels}")


def check(source, work):
    skip_unless_tools_suffice(source)
    (passes,) = directives(source, "PASSES")
    (target,) = directives(source, "TARGET") or [TARGET]
    original = compile_shader(source, work / f"{source.name}.spv", target)
    alone, optimized = (original.with_suffix(f".{name}.spv") for name in ("alone", "optimized"))
    said = run(VKHONE, "opt", original, "-o", alone, "--passes", passes).stderr
    run(VKHONE, "opt", original, "-o", optimized, "--passes", f"default,{passes}")

    require(original.read_bytes() != alone.read_bytes(), "nothing changed")
    check_shape(alone, directives(source, "MUST"))
    warnings = directives(source, "WARNS")
    require(warnings or "warning" not in said, f"it warned: {said}")
    require(all(re.search(pattern, said) for pattern in warnings), f"it said: {said}")
    for changed in alone, optimized:
        validate(changed, target)
        check_runs(source, original, changed)
        check_results(source, original, changed)
    if directives(source, "DISPATCH") or directives(source, "DRAW"):
        check_results(source, original, alone, lavapipe)
        check_results(source, original, optimized, new_lavapipe if NEW_TOOLS else lavapipe)


def check_complete(sources):
    """Each workaround of passes.def must have a case, and its two rows in the manual."""
    names = re.findall(
        r'^PASS\(\w+, "(.*?)",.* WORKAROUND', (SOURCE / "src/passes/passes.def").read_text(), re.MULTILINE
    )
    tested = {name for source in sources for name in re.split("[,=]", *directives(source, "PASSES"))}
    manual = (SOURCE / "docs/workarounds.md").read_text()
    require(names, "passes.def has no workarounds")
    for name in names:
        require(name in tested, f"{name} has no case")
        rows = re.findall(rf"^\|.*`{name}[`=]", manual, re.MULTILINE)
        require(len(rows) >= 2, f"docs/workarounds.md does not have {name} in both tables")


def main():
    sources = sorted((HERE / "cases").iterdir())
    with scratch() as work:
        for name in OTHER_STAGES:
            compile_shader(HERE / name, work / f"{name}.spv")
        cases = {source.name: partial(check, source, work) for source in map(Path, sys.argv[1:] or sources)}
        check_all(cases | {"every workaround": partial(check_complete, sources)})


if __name__ == "__main__":
    main()
