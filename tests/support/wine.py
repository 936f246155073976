"""Builds Windows programs with mingw, and runs them under Wine. Each function raises Skip without its tools."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.harness import BUILD, environment, require, run, tool

MINGW = "x86_64-w64-mingw32-"
PREFIX = BUILD / "tests/wine-prefix"  # kept, because making it is slow


def compile_with_vulkan(program, sources, headers, *options):
    """`headers` is the folder that holds vulkan/, where mingw must not find the C library's headers."""
    compiler, folder = tool(MINGW + "gcc"), program.parent
    for name in ("vulkan", "vk_video"):
        (folder / name).symlink_to(Path(headers) / name)
    commands = set(re.findall(r"VKAPI_CALL (vk\w+)\(", (folder / "vulkan/vulkan_core.h").read_text()))
    (folder / "vulkan-1.def").write_text(
        "\n".join(["LIBRARY vulkan-1.dll", "EXPORTS", *sorted(commands), ""])
    )
    run(tool(MINGW + "dlltool"), "-d", "vulkan-1.def", "-l", "libvulkan-1.a", cwd=folder)
    run(
        compiler,
        *sources,
        *options,
        "-I.",
        "-L.",
        "-lvulkan-1",
        "-static",
        "-lpthread",
        "-o",
        program,
        cwd=folder,
    )


@contextmanager
def wine(folder):
    """Gives a function that runs a command, behind a wrapper if one is given, and returns its output."""
    launcher, server = tool("wine"), tool("wineserver")
    quiet = {
        "WINEPREFIX": PREFIX,
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    }

    def run_in_wine(*command, wrapper=(), status=0, cwd=None, **variables):
        words = [str(word) for word in (*wrapper, launcher, *command)]
        path = folder / "wine-output"
        with path.open("w") as output:  # Wine's services would keep a pipe open
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            variables = environment(**quiet | variables)
            done = subprocess.run(words, env=variables, cwd=cwd, timeout=300, check=False, **streams)
        text = path.read_text(errors="replace")
        require(status in (None, done.returncode), f"{command[0]} exited {done.returncode}: {text[-2000:]}")
        return text

    try:
        run_in_wine("wineboot", "--init")
        yield run_in_wine
    finally:
        run(server, "--kill", status=None, env=environment(**quiet))
