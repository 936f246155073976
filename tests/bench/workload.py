"""The bundled workload on any device: its kernels, specialization constants, and learned push constants."""

from statistics import median

from apps.learned import count_variants, never_matching
from bench.layer import alternating
from bench.table import median_ratio, print_table
from support.drivers import DRIVERS
from support.harness import BUILD, VKHONE, environment, require, run, scratch

NO_DRIVER_CACHES = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}
CPU_GROUPS = 64  # fewer would mostly measure the cost of starting a dispatch
COLUMNS = ("Result", "Run ms without", "Speed-up", "Cold creation ms without", "Speed-up")
ROUNDING_NOTE = (
    "A kernel that computes with floats may differ by the driver's rounding, which Vulkan lets depend on the\n"
    "surrounding code. ray-march does on lavapipe 22.3. Any difference in an integer kernel is a fault."
)
UBERSHADER_FEATURES = {"1 of 24 layers": 0x1, "3 of 24 layers": 0x100021, "6 of 24 layers": 0x111111}


def uncached(command, *options):
    return (VKHONE, command, "--cache-size", "0", *options, "--")


class Workload:
    """Runs on one of DRIVERS or, given none, on the fastest device."""

    def __init__(self, driver, rounds):
        self.variables = environment(**NO_DRIVER_CACHES | (DRIVERS[driver]() if driver else {}))
        self.size = ("--groups", CPU_GROUPS) if driver else ()
        self.rounds = rounds
        self.device = None

    def run(self, wrapper, *arguments):
        """What it printed about each kernel."""
        program = (BUILD / "bin/vkhone-workload", "--times", *self.size, *arguments)
        done = run(*wrapper, *program, env=self.variables, timeout=None)
        self.device = next(line for line in done.stderr.splitlines() if line.startswith("device: "))
        lines = (line.split() for line in done.stdout.splitlines())
        return {name: dict(zip(fields[::2], fields[1::2], strict=True)) for name, *fields in lines}

    def compare(self, wrapper, *arguments):
        """The cells under COLUMNS for each kernel."""
        plain, layered = alternating(
            self.rounds, lambda: self.run((), *arguments), lambda: self.run(wrapper, *arguments)
        )
        rows = {}
        for name in plain[0]:
            rows[name] = ["same" if len({r[name]["sum"] for r in plain + layered}) == 1 else "DIFFERENT"]
            for key in ("gpu", "create"):
                before, after = ([float(r[name][key]) for r in side] for side in (plain, layered))
                rows[name] += [f"{median(before):.3f}", median_ratio(before, after)]
        return rows

    def print(self, title, first_column, rows):
        title = f"{title}; median and range of {self.rounds}; {self.device}"
        print_table(title, (first_column, *COLUMNS), [(name, *cells) for name, cells in rows.items()])
        if any("DIFFERENT" in cells for cells in rows.values()):
            print(f"\n{ROUNDING_NOTE}")


def kernels(driver, rounds):
    workload = Workload(driver, rounds)
    workload.print("Kernels with the layer and without", "Kernel", workload.compare(uncached("run")))


def specialization(driver, rounds):
    workload = Workload(driver, rounds)
    rows = {
        name: workload.compare(uncached("run"), f"--spec=0={features}", "ubershader")["ubershader"]
        for name, features in UBERSHADER_FEATURES.items()
    }
    workload.print("The kernel ubershader with the layer and without", "Specialized to", rows)


def learned(driver, rounds):
    workload = Workload(driver, rounds)
    with scratch() as folder:
        rules, stale = folder / "learned.rules", folder / "stale.rules"
        workload.run(uncached("learn", "-o", rules), "combiner")
        require(count_variants(rules), "vkhone learn found nothing to freeze in the kernel combiner")
        stale.write_text(never_matching(rules.read_text()))
        sides = {
            "None": (),
            f"{count_variants(rules)} learned variants": ("--rules", rules),
            "No variant matches": ("--rules", stale),
        }
        rows = {
            name: workload.compare(uncached("run", *options), "combiner")["combiner"]
            for name, options in sides.items()
        }
    workload.print("The kernel combiner with the layer and without", "Rules", rows)
