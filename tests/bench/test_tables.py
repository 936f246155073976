"""The benchmark counts what other tools count. Its times are not judged."""

import sys

from bench.optimizer import MEASURE
from support.harness import BUILD, SOURCE, VKHONE, require, run, scratch, skip, tool
from support.shape import Shape

if not MEASURE.exists():
    skip("it needs a C++ compiler, SPIRV-Tools' library and a 64-bit build without sanitizers")


def inside_functions(module):
    shape = Shape(module)
    return shape.n("") - shape.before("", "= OpFunction ")


with scratch() as folder:
    given, ours, theirs = folder / "one/kernel.spv", folder / "ours.spv", folder / "theirs.spv"
    given.parent.mkdir()
    given.write_bytes((BUILD / "kernels/array-by-value.spv").read_bytes())
    options = ("--speed", "--size", "--small", "--passes", "--cache", "--rounds", "1")
    output = run(sys.executable, SOURCE / "tests/bench/main.py", *options, given.parent).stdout
    print(output)
    rows = [line.replace(",", "").split(" | ") for line in output.splitlines() if line.startswith("| one")]
    speed, size, small, _, _ = rows
    require(speed[1].strip() == "1 of 1", "the module was not measured")

    for row, count, our_options, flag in (
        (size, inside_functions, ("--passes", "default,-unroll"), "-O"),
        (small, lambda module: module.stat().st_size, ("-Os",), "-Os"),
    ):
        run(VKHONE, "opt", *our_options, given, "-o", ours)
        run(tool("spirv-opt"), flag, given, "-o", theirs)
        expected = [count(module) for module in (given, ours, theirs)]
        require(list(map(int, row[1:4])) == expected, f"{row} does not show {expected}")
