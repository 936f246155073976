"""Makes a folder that tests and measures vkhone on a machine with only a Vulkan driver.

It holds the built programs, the very test scripts that run here, and this Python to run them.
"""

import re
import shutil
import sys
import sysconfig
from pathlib import Path

from support.harness import BUILD, SOURCE, require, run

BUILT_PROGRAMS = (
    "bin/vkhone",
    "bin/vkhone-workload",
    "lib/libVkLayer_hone_optimizer.so",
    "tests/bench/vkhone_load",
    "tests/layer/layer_application",
)
BUILT_DATA = ("share/vulkan/*/*.json", "kernels/*.spv", "cases/**/*.spv", "tests/layer/*.spv")
SCRIPTS = tuple(f"tests/{folder}/*.py" for folder in ("apps", "bench", "bundle", "layer", "support"))

# The loader belongs with the machine's driver, and the C library with its kernel.
MACHINE_LIBRARIES = re.compile(r"lib(vulkan|c|m|dl|rt|pthread|util)\.so")
UNUSED_PYTHON = shutil.ignore_patterns(
    "__pycache__",
    "*-packages",
    "config-*",
    "test",
    "_test*",
    "idlelib",
    "ensurepip",
    "pydoc_data",
    "sitecustomize.py",
    "_hashlib.*",
    "_ssl.*",
    "_sqlite3.*",
    "_dbm.*",
    "_tkinter.*",
    "_curses*",
    "nis.*",
    "readline.*",
)


def copy_matches(source, patterns, target):
    for pattern in patterns:
        paths = list(source.glob(pattern))
        require(paths, f"nothing in {source} matches {pattern}")
        for path in paths:
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)


def copy_libraries(programs, target):
    for name, path in set(re.findall(r"(\S+) => (/.*) \(0x", run("ldd", *programs).stdout)):
        if not MACHINE_LIBRARIES.match(name):
            shutil.copy(path, target / name)


def copy_python(home):
    library = Path(sysconfig.get_path("stdlib"))
    copy = home / library.parent.name / library.name
    shutil.copytree(library, copy, ignore=UNUSED_PYTHON)
    for folder in ("bin", "lib"):
        (home / folder).mkdir(exist_ok=True)
    shutil.copy(sys.executable, home / "bin/python3")
    modules = [library / module.relative_to(copy) for module in copy.rglob("*.so")]
    copy_libraries([sys.executable, *modules], home / "lib")
    run("strip", home / "bin/python3", *home.rglob("*.so"), *home.rglob("*.so.*"))


def pack(folder):
    require(
        not folder.exists() or (folder.is_dir() and not any(folder.iterdir())),
        f"{folder} exists, and is not an empty folder",
    )
    copy_matches(BUILD, (*BUILT_PROGRAMS, *BUILT_DATA), folder / "build")
    copy_libraries([BUILD / name for name in BUILT_PROGRAMS], folder / "build/lib")
    copy_matches(SOURCE, SCRIPTS, folder)
    copy_python(folder / "python")
    shutil.copy(SOURCE / "tests/bundle/run", folder)
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    print(f"{folder} holds {size / 1e6:.0f} MB. Copy it to a machine with a GPU, and start its `run` there.")
