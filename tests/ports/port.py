"""What must hold of vkhone on every system. A port is tested through a function that runs its programs."""

import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path

from support.commands import WORKLOAD
from support.drivers import lavapipe
from support.harness import BUILD, VKHONE, environment, require, run, scratch, shader_records

PACKAGES = Path(sys.argv[1])
BUILDS = Path(os.environ["VKHONE_PORT_BUILDS"])
KERNELS = ("copy-loop", "lookup-table")
WORK = ("--cpu", "--repeats", "1", *KERNELS)
PASS_LISTS = (("-O",), ("-Os",), ("--specialize",), ("--passes", "default,zero-variables,clamp-indices"))


def unpack(pattern, folder):
    """Returns the prefix."""
    (package,) = PACKAGES.glob(pattern)
    if package.suffix == ".deb":
        run("dpkg-deb", "--extract", package, folder)
    else:
        shutil.unpack_archive(package, folder)
    (program,) = folder.glob("**/bin/vkhone*")
    return program.parents[1]


def check_same_output(vkhone):
    """Every module at hand comes out as it does from this machine's build, byte for byte."""
    folders = [
        BUILD / "cases",
        BUILD / "kernels",
        *filter(None, os.environ.get("VKHONE_CORPUS", "").split(":")),
    ]
    modules = [module for folder in folders for module in Path(folder).rglob("*.spv")]
    with scratch() as folder:
        names = [f"{i}.spv" for i in range(len(modules))]  # short, for Windows's limit on a command line
        for name, module in zip(names, modules, strict=True):
            shutil.copy(module, folder / name)
        for i, options in enumerate(PASS_LISTS):
            run(VKHONE, "opt", *options, *names, "--out-dir", f"here{i}", cwd=folder)
            vkhone("opt", *options, *names, "--out-dir", f"there{i}", cwd=folder)
            for name, module in zip(names, modules, strict=True):
                here, there = ((folder / f"{side}{i}" / name).read_bytes() for side in ("here", "there"))
                require(here == there, f"{module} differs under {' '.join(options)}")
    return f"{len(modules)} modules under {len(PASS_LISTS)} pass lists"


def check_unit_tests(port, execute):
    programs = sorted((BUILDS / port / "programs").glob("test_*"))
    require(programs, "none was built")
    for program in programs:
        require("[  PASSED  ]" in execute(program), f"{program.name} ran no test")
    return f"{len(programs)} programs"


def sums(output):
    return re.findall(r"\S+ sum \w+", output)


@cache
def right_sums():
    return sums(run(WORKLOAD, *WORK, env=environment(**lavapipe())).stdout)


def check_workload(output, report):
    """Of a run with the arguments WORK. Returns the shaders' records, and removes the report."""
    require(sums(output) == right_sums() != [], f"the workload gives {output}, not {right_sums()}")
    records = shader_records(report)
    require(
        [record["result"] for record in records] == ["optimized"] * len(KERNELS), f"the report has {records}"
    )
    report.unlink()
    return records


def check_needs(prefix):
    """Of a Linux package: only the C library, and no version of it past that of the sysroot."""
    newest = (
        28
        if any(name.startswith("VKHONE_SYSROOT_") for name in os.environ) or shutil.which("micromamba")
        else 34
    )
    for name in ("bin/vkhone", "lib/libVkLayer_hone_optimizer.so", "lib/libvkhone.so"):
        text = run("readelf", "--dynamic", "--version-info", prefix / name).stdout
        libraries = set(re.findall(r"NEEDED.*\[([a-z]+)", text))
        require(libraries <= {"libc", "libm", "libdl", "libpthread", "ld"}, f"{name} needs {libraries}")
        version = max(map(int, re.findall(r"GLIBC_2\.(\d+)", text)))
        require(version <= newest, f"{name} needs glibc 2.{version}")
    return (
        None if newest == 28 else "built without the sysroot of glibc 2.28, so that version was not checked"
    )
