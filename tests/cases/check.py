"""Checks shaders that say what must be true of them once optimized.

Each must go through `vkhone opt --validate-after-all`, validate, and agree with the original in the
interpreter on at least one result. The comment lines that open it may hold:

    MUST: expression     holds of the output; see support/shape.py. Any number of these.
    PASSES: list         in place of "default". With several such lines, each list is checked.
    OPTIONS: arguments   more for `vkhone opt`. Each set of values to freeze or assume is also an input.
    TARGET: vulkan1.0    in place of vulkan1.2
    NEEDS: new tools     Debian 12's cannot compile it
    UNCOMPARED: reason   the interpreter cannot run the original, or finds no result to compare

A compute shader with a file NAME.expect must leave those words in a buffer that starts as data[i] = i.
With the specialization values in NAME.spec, it must leave those in NAME.spec.expect.
"""

import argparse
import re
import shlex
import struct
from functools import partial
from itertools import pairwise
from pathlib import Path

from support.commands import WORKLOAD
from support.drivers import lavapipe
from support.harness import (
    INTERPRETER,
    Failure,
    Skip,
    check_all,
    environment,
    require,
    run,
    scratch,
)
from support.shape import check_shape
from support.spirv import (
    TARGET,
    compile_shader,
    directives,
    disassemble,
    optimize,
    skip_unless_tools_suffice,
    validate,
)

DEBUG_OPTIONS = {"lines": "-g", "full": "-gVS"}
GLSL = (".comp", ".frag", ".vert", ".geom", ".tesc", ".tese", ".mesh", ".task", ".rgen", ".rchit")
ORIGINAL_DOES_NOT_FINISH = 3


def in_interpreter(module, values):
    return run(INTERPRETER, "dispatch", module, *values).stdout


def on_driver(module, values):
    return run(WORKLOAD, "dispatch", module, *values, env=environment(**lavapipe())).stdout


def bits_of(value):
    """A value of `vkhone opt --spec`, taking a fraction for a 32-bit float."""
    if "." in value:
        return struct.unpack("I", struct.pack("f", float(value)))[0]
    return {"false": 0, "true": 1}.get(value, value)


def uniform_inputs(options):
    """The interpreter's arguments for each run: with seeded words, and with those of each variant."""

    def words(option):
        lists = [values for name, values in pairwise(shlex.split(options)) if name == option]
        variants = [variant for values in lists for variant in values.split("|")]
        return [[f"--uniform={word.strip()}" for word in variant.split(",")] for variant in variants]

    assumed = [word for values in words("--assume") for word in values]
    return [assumed + variant for variant in [[], *words("--freeze")]]


def check_agreement(source, given, optimized, options=""):
    """Returns a note if the interpreter cannot tell, which the case must have announced."""
    settings = [f"{key}={bits_of(value)}" for key, value in re.findall(r"--spec[ =](\d+)=(\S+)", options)]
    settings += [f"--entry={name}" for name in re.findall(r"--entry-point[ =](\S+)", options)]
    seeded, *matching = uniform_inputs(options)
    for uniforms in matching:
        run(INTERPRETER, "compare", given, optimized, *settings, *uniforms)
    done = run(INTERPRETER, "compare", given, optimized, *settings, *seeded, status=None)
    require(done.returncode in (0, ORIGINAL_DOES_NOT_FINISH), done.stderr.strip())
    excuses = directives(source, "UNCOMPARED")
    if done.returncode == 0 and int(done.stdout.split()[0]) > 0:
        require(not excuses, "it was compared, so its UNCOMPARED line must go")
        return None
    obstacle = done.stderr.strip() or "the original leaves no defined result"
    require(any(excuses), f"nothing was compared, and no UNCOMPARED line says why: {obstacle}")
    return f"not compared: {excuses[0]}"


def check_words(words, expectation):
    pairs = enumerate(zip(words.split(), expectation.read_text().split(), strict=True))
    wrong = [f"data[{i}] is {got}, not {wanted}" for i, (got, wanted) in pairs if got != wanted]
    require(not wrong, f"{expectation.name}: {'; '.join(wrong[:3])}")


def check_expectations(source, given, optimized, execute):
    if source.with_suffix(".expect").exists():
        check_words(execute(optimized, []), source.with_suffix(".expect"))
    if source.with_suffix(".spec").exists():
        values = source.with_suffix(".spec").read_text().split()
        specialized = optimize(given, given.with_name("specialized.spv"), *(f"--spec={v}" for v in values))
        validate(specialized)
        check_words(execute(optimized, values), source.with_suffix(".spec.expect"))
        check_words(execute(specialized, []), source.with_suffix(".spec.expect"))


def check_case(source, execute):
    rules = directives(source, "MUST")
    require(rules or source.with_suffix(".expect").exists(), "it has no MUST line and no .expect file")
    skip_unless_tools_suffice(source)
    (target,) = directives(source, "TARGET") or [TARGET]
    options = " ".join(directives(source, "OPTIONS"))
    with scratch() as folder:
        given = compile_shader(source, folder / "given.spv", target)
        validate(given, target)
        for passes in directives(source, "PASSES") or ["default"]:
            try:
                optimized = optimize(
                    given,
                    folder / "optimized.spv",
                    "--validate-after-all",
                    "--passes",
                    passes,
                    *shlex.split(options),
                )
                validate(optimized, target)
                check_shape(optimized, rules)
                check_expectations(source, given, optimized, execute)
                note = check_agreement(source, given, optimized, options)
            except Failure as failure:
                raise Failure(f"with {passes}: {failure}") from None
    return note


def operations(module):
    """The opcodes of a module's functions."""
    lines = disassemble(module)
    start = next(i for i, line in enumerate(lines) if "= OpFunction " in line)
    return [re.search(r"Op\w+", line).group() for line in lines[start:]]


def check_with_debug_information(source, execute, level):
    """Debug information must survive, must change no decision, and strip-debug must remove it."""
    with scratch() as folder:
        try:
            given = compile_shader(source, folder / "given.spv", options=["-V", DEBUG_OPTIONS[level]])
            validate(given)
        except Failure:
            raise Skip("this glslang makes no valid module of it") from None
        optimized = optimize(given, folder / "optimized.spv")
        stripped = optimize(given, folder / "stripped.spv", "--passes", "default,strip-debug")
        stripped_later = optimize(optimized, folder / "later.spv", "--passes", "strip-debug")
        for module in (optimized, stripped, stripped_later):
            validate(module)
        require(operations(stripped) == operations(stripped_later), "debug information changed the code")
        check_shape(optimized, ["code('OpLine|DebugLine') > 0"])
        for module in (stripped, stripped_later):
            check_shape(module, ["debug() == 0", "n('OpLine|DebugInfo') == 0"])
        check_expectations(source, given, optimized, execute)
        return check_agreement(source, given, optimized)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, help="shaders, or folders of them")
    parser.add_argument("--driver", action="store_true", help="run them on lavapipe, not in the interpreter")
    parser.add_argument("--debug", choices=DEBUG_OPTIONS, help="compile the GLSL with debug information")
    arguments = parser.parse_args()

    execute = on_driver if arguments.driver else in_interpreter
    check, suffixes = check_case, (*GLSL, ".spvasm")
    if arguments.debug:
        check, suffixes = partial(check_with_debug_information, level=arguments.debug), GLSL
    files = [file for path in arguments.paths for file in (sorted(path.rglob("*")) or [path])]
    sources = [file for file in files if file.suffix in suffixes]
    check_all({f"{s.parent.name}/{s.name}": partial(check, s, execute) for s in sources})


if __name__ == "__main__":
    main()
