"""Usage: test_aarch64.py PACKAGES. The packages for 64-bit Arm, under qemu, with Debian's lavapipe for Arm."""

import os
from functools import partial
from pathlib import Path

from install.installed import check_files
from ports.port import BUILDS, WORK, check_needs, check_same_output, check_unit_tests, check_workload, unpack
from support.harness import check_all, environment, run, scratch, tool

SYSTEM = Path(os.environ["VKHONE_ARM_SYSTEM"])


def emulate(*command, **options):
    done = run(tool("qemu-aarch64"), "-L", SYSTEM, *command, timeout=600, **options)
    return done.stdout + done.stderr


def same_output():
    with scratch() as folder:
        return check_same_output(partial(emulate, unpack("*.tar.gz", folder) / "bin/vkhone"))


def layer():
    with scratch() as folder:
        prefix, report = unpack("*.tar.gz", folder), folder / "report"
        variables = environment(
            VK_DRIVER_FILES=SYSTEM / "usr/share/vulkan/icd.d/lvp_icd.aarch64.json",
            XDG_DATA_DIRS=prefix / "share",
            ENABLE_VKHONE=1,
            VK_HONE_REPORT=report,
            VK_HONE_CACHE_DIR=folder / "cache",
        )
        check_workload(emulate(BUILDS / "aarch64/programs/workload", *WORK, env=variables), report)


def deb():
    with scratch() as folder:
        prefix = unpack("*_arm64.deb", folder)
        check_files(prefix)
        emulate(prefix / "bin/vkhone", "passes")
        return check_needs(prefix)


check_all(
    {
        "layer": layer,
        "same output": same_output,
        "unit tests": partial(check_unit_tests, "aarch64", emulate),
        "deb": deb,
    }
)
