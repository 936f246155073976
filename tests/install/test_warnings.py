"""Whatever includes Vulkan's headers compiles without a warning against current ones too."""

import json
import shlex
from functools import partial
from pathlib import Path

from support.harness import BUILD, NEW_TOOLS, check_all, run, scratch, skip, tool

if not NEW_TOOLS:
    skip("VKHONE_NEW_TOOLS is not set")


def compile_unit(unit, headers):
    words = shlex.split(unit["command"])
    options = [*words[1 : words.index("-o")], "-isystem", headers, "-Werror", unit["file"]]
    if "vulkan_core.h" in run("cc", "-M", *options, cwd=unit["directory"]).stdout:
        for compiler in ("gcc", "clang"):
            run(tool(compiler), "-fsyntax-only", *options, cwd=unit["directory"])


with scratch() as headers:
    for name in ("vulkan", "vk_video"):
        (headers / name).symlink_to(NEW_TOOLS / "include" / name)
    units = json.loads((BUILD / "compile_commands.json").read_text())
    check_all({u["file"]: partial(compile_unit, u, headers) for u in units if Path(u["file"]).suffix == ".c"})
