"""Configured for current Vulkan headers, whatever includes them compiles without a warning."""

import json
import shlex
from functools import partial
from pathlib import Path

from support.harness import BUILD, NEW_TOOLS, SOURCE, check_all, require, run, scratch, skip

if not NEW_TOOLS:
    skip("VKHONE_NEW_TOOLS is not set")


def compile_unit(unit, headers):
    words = shlex.split(unit["command"])
    # The headers that only a build writes, and that do not depend on Vulkan's, come from the real one.
    generated = (f"-I{BUILD}/src", f"-I{BUILD}/tests/kernels")
    options = [*words[1 : words.index("-o")], *generated, "-isystem", headers, unit["file"]]
    if "vulkan_core.h" in (included := run("cc", "-M", *options).stdout):
        require(" /usr/include/vulkan/" not in included, "it includes the system's headers")
        run("cc", "-fsyntax-only", *options)


with scratch() as headers, scratch() as build:
    for name in ("vulkan", "vk_video"):
        (headers / name).symlink_to(NEW_TOOLS / "include" / name)
    run("cmake", "-S", SOURCE, "-B", build, f"-DVulkan_INCLUDE_DIR={headers}", "-DVKHONE_WERROR=ON")
    units = json.loads((build / "compile_commands.json").read_text())
    # Only a target that is given the folder can include them.
    units = [u for u in units if str(headers) in u["command"]]
    check_all({u["file"]: partial(compile_unit, u, headers) for u in units if Path(u["file"]).suffix == ".c"})
