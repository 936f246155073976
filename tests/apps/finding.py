"""`vkhone find` on real programs, answered from screenshots. The rule that it writes must hide the same thing."""

import struct
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from apps import dolphin
from apps.programs import x_server
from diagnosis.answering import converse
from support import drivers
from support.harness import VKHONE, Skip, environment, require, scratch, tool

PATIENCE_SECONDS = 240
CELL, COLUMNS, ROWS = 160, 4, 3  # as in gamecube.c


@dataclass
class Screen:
    """The file in which Xvfb keeps its pixels, in the format of xwd."""

    path: Path

    def is_colourful(self, x: int, y: int) -> bool:
        """Whether the square around a point shows a texture, and not a plain background."""
        dump = self.path.read_bytes()
        fields = struct.unpack_from(">20I", dump)
        header_size, line_size, colour_count = fields[0], fields[12], fields[19]
        start = header_size + 12 * colour_count
        near = range(-40, 40, 3)
        places = (start + (y + down) * line_size + 4 * (x + right) for down in near for right in near)
        return len({dump[place : place + 3] for place in places}) > 4

    def await_colour(self, x: int, y: int) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.is_colourful(x, y):
            require(time.monotonic() < deadline, "the program showed nothing")
            time.sleep(0.1)


@contextmanager
def stage():
    """Yields a folder, a screen, and the options for running a program on both."""
    tool("Xvfb")
    with scratch() as folder, x_server("-screen", "0", "800x600x24", "-fbdir", str(folder)) as display:
        variables = drivers.lavapipe() | {"DISPLAY": display, "XDG_CACHE_HOME": folder}
        yield folder, Screen(folder / "Xvfb_screen0"), {"cwd": folder, "env": environment(**variables)}


def find(program: tuple, screen: Screen, point: tuple[int, int], options: dict) -> str:
    def answer(question: str) -> str:
        if "nothing is hidden" in question:
            screen.await_colour(*point)
        return "y" if screen.is_colourful(*point) else "n"

    done = converse(("-o", "found.rules", "--", *program), answer, **options)
    require(done.returncode == 0, done.stderr[-2000:])
    require("found the fragment shader" in done.stderr, done.stderr[-2000:])
    questions = [line for line in done.stderr.splitlines() if "still there" in line]
    return f"{len(questions)} answers among {questions[0].split()[4]} shaders"


def in_vkcube() -> str:
    """It records its command buffers once."""
    with stage() as (_, screen, options):
        return find((tool("vkcube"),), screen, (300, 300), options)


def in_dolphin() -> str:
    """Looks for one of twelve quads, each with a shader of its own."""
    if not dolphin.DOLPHIN.exists():
        raise Skip("Dolphin is not installed; see scripts/apps")
    cells = [(CELL * x + CELL // 2, CELL * y + CELL // 2) for y in range(ROWS) for x in range(COLUMNS)]
    wanted = cells[6]
    with stage() as (folder, screen, options):
        settings = {
            "Dolphin.Movie.DumpFrames": False,
            "Graphics.Settings.ShaderCompilationMode": dolphin.SPECIALIZED,
        }
        program = dolphin.command(folder / "home", "combiners", settings)
        note = find(program, screen, wanted, options)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            (VKHONE, "run", "--rules", "found.rules", "--", *program), **quiet, **options
        ) as game:
            try:
                screen.await_colour(*cells[-1])
                hidden = [cell for cell in cells if not screen.is_colourful(*cell)]
            finally:
                game.terminate()
        require(hidden == [wanted], f"the rule hides {hidden}, and not just {wanted}")
    return note


CASES = {"find in vkcube on lavapipe": in_vkcube, "find in dolphin on lavapipe": in_dolphin}
