"""Runs Windows programs under Wine."""

import subprocess
from contextlib import contextmanager

from support.harness import BUILD, environment, require, run, tool

PREFIX = BUILD / "tests/wine-prefix"  # kept, because making it is slow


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
