"""What learned variants cost on a real GPU's compiler: scratch memory, registers and compile time."""

from apps.learned import for_any_program, shader_hashes
from bench.table import print_table, ratio
from support.gpu_compilers import stats

HEADER = (
    "Program",
    "Frozen shaders",
    "Gain scratch",
    "Lose occupancy",
    "Mean registers",
    "Compile ms",
    "B / A",
)
REGISTERS = ("VGPRs", "Number of GPRs")  # as RADV and NVK name them


def row(gpu, name, rules, dump):
    text = rules.read_text()
    general = rules.with_name("any-program.rules")
    general.write_text(for_any_program(text))
    modules = (dump / f"{digits}.spv" for digits in shader_hashes(text))
    report = stats(gpu, "--b-rules", general, *modules, timeout=None)
    roles = {total["role"]: key for key, total in report["totals"].items() if "role" in total}
    built = [shader for shader in report["shaders"] if "effect" in shader and shader["b"].get("rules")]

    def values(statistic):
        return [[shader[side]["statistics"][statistic] for side in "ab"] for shader in built if statistic]

    registers = values(next((key for key in REGISTERS if key in report["totals"]), None))
    a, b = (sum(shader[side]["creation_nanoseconds"] for shader in built) / 1e6 for side in "ab")
    return (
        name,
        f"{len(built)} of {len(built) + report['counts']['failed']}",
        sum(after > before for before, after in values(roles.get("scratch"))),
        sum(after < before for before, after in values(roles.get("occupancy"))),
        " to ".join(f"{sum(side) / len(side):.0f}" for side in zip(*registers, strict=True)) or "-",
        f"{a:,.0f} to {b:,.0f}",
        ratio(b, a),
    )


def compare(gpu, lessons):
    """`lessons` has a rule file and a dump folder for each program."""
    rows = [row(gpu, name, *lesson) for name, lesson in lessons.items()]
    print_table(f"Frozen shaders on {gpu}. A is the driver alone, and B includes vkhone.", HEADER, rows)
