"""Plays the scenes of scenes.c under vkhone, in a folder of their own."""

import json
import tempfile
import unittest
from pathlib import Path

from support import drivers
from support.harness import BUILD, VKHONE, environment, run

HERE = BUILD / "tests/ab"


def scene(name, frames, *ending, shaders="shaders"):
    return (HERE / "scenes", HERE / shaders, name, frames, *ending)


QUICK = ("--runs", 2, "--warm-up", 0)
SCENE = scene("light-only", 3)


def shell(script, program=SCENE):
    """Runs the program, and then a script that can tell the sides apart by $VK_HONE_PASSES."""
    return ("sh", "-c", f'"$@"; {script}', "sh", *program)


def named(report, name):
    return next(pipeline for pipeline in report["pipelines"] if pipeline["name"] == name)


def read_records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def shader_hash(path):
    """By the layer's own reckoning, which other tests check against xxh128sum."""
    done = run(VKHONE, "opt", "--passes", "none", "--report", "/dev/stdout", path, "-o", "/dev/null")
    return json.loads(done.stdout)["hash"]


def replacements(folder, variant):
    """Fills a replacement folder with the shaders of `slower` or `much-slower`."""
    folder.mkdir()
    for shader in (HERE / variant).iterdir():
        (folder / f"{shader_hash(HERE / 'shaders' / shader.name)}.spv").write_bytes(shader.read_bytes())
    return folder


def working_clock(lavapipe):
    """That lavapipe, with a clock on which each of a shader's rounds takes a microsecond."""
    manifest = Path(lavapipe["VK_DRIVER_FILES"])
    library = json.loads(manifest.read_text())["ICD"]["library_path"]
    library = manifest.parent / library if "/" in library else library
    return lavapipe | {"VK_DRIVER_FILES": HERE / "pretending_driver.json", "PRETEND_LIBRARY": library}


def pretending_driver(valid_bits):
    return working_clock(drivers.lavapipe()) | {"PRETEND_BITS": valid_bits}


class SceneTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="vkhone-")))

    def driver(self):
        return working_clock(drivers.lavapipe())

    def variables(self, **changes):
        homes = {f"XDG_{kind}_HOME": self.folder for kind in ("CACHE", "CONFIG", "DATA")}
        cached = {"MESA_SHADER_CACHE_DISABLE": "false", "NODEVICE_SELECT": 1}
        return environment(**homes | drivers.LENIENT_SANITIZERS | self.driver() | cached | changes)

    def vkhone(self, *arguments, status=0, **variables):
        return run(VKHONE, *arguments, status=status, cwd=self.folder, env=self.variables(**variables))

    def ab(self, *arguments, **options):
        """Returns the JSON report. `self.done` is the finished process."""
        self.done = self.vkhone("ab", "--json", "report.json", *arguments, **options)
        return json.loads((self.folder / "report.json").read_text())
