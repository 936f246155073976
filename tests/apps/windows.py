"""Usage: windows.py VULKAN_HEADERS. The Linux layer serves a Windows program under Wine, as under Proton."""

import re
import sys

from apps.programs import private_display
from support.commands import WORKLOAD
from support.drivers import lavapipe
from support.harness import (
    BUILD,
    SOURCE,
    VKHONE,
    check_all,
    environment,
    require,
    run,
    scratch,
    shader_records,
    tool,
)
from support.wine import compile_with_vulkan, wine

KERNELS = ("copy-loop", "lookup-table")
ARGUMENTS = ("--repeats", "1", *KERNELS)


def sums(output):
    return re.findall(r"\S+ sum \w+", output)


def workload():
    for name in ("wine", "Xvfb"):  # Wine has no Vulkan without a display
        tool(name)
    with scratch() as folder, private_display():
        program, report = folder / "game.exe", folder / "report"
        sources = (SOURCE / "tests/workload").glob("*.c")
        compile_with_vulkan(program, sources, sys.argv[1], f"-I{BUILD}/tests/kernels")
        expected = sums(run(WORKLOAD, *ARGUMENTS, env=environment(**lavapipe())).stdout)
        require(len(expected) == len(KERNELS), f"on Linux the workload gives {expected}")

        (folder / "rules").write_text("[by-name]\nexecutable = game.exe\npasses = zero-variables\n")
        variables = lavapipe() | {
            "VK_HONE_REPORT": report,
            "VK_HONE_RULES": folder / "rules",
            "VK_HONE_CACHE_SIZE": 0,
        }
        ways = (
            {"ENABLE_VKHONE": 1, "XDG_DATA_DIRS": f"{BUILD}/share:/usr/share"},
            {"wrapper": (VKHONE, "run", "--")},
        )
        with wine(folder) as run_in_wine:
            for way in ways:
                found = sums(run_in_wine(program, *ARGUMENTS, **variables, **way))
                require(found == expected, f"with {way} it gives {found}, not {expected}")
                results = [(record["result"], record["rules"]) for record in shader_records(report)]
                require(results == [("optimized", ["by-name"])] * len(KERNELS), f"with {way}: {results}")
                report.unlink()


check_all({"workload": workload})
