"""A test case that runs vkhone in a folder and a home of its own, and kernels for it to run."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from support import drivers
from support.harness import BUILD, SKIPPED, VKHONE, environment, run, tool

WORKLOAD = BUILD / "bin/vkhone-workload"

KERNEL = """#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
"""


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="vkhone-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.variables = {
            name: self.folder / name.lower()
            for name in (
                "HOME",
                "XDG_CACHE_HOME",
                "XDG_CONFIG_HOME",
                "XDG_CONFIG_DIRS",
                "XDG_DATA_HOME",
                "XDG_DATA_DIRS",
            )
        }

    def use_driver(self):
        self.variables |= drivers.lavapipe()

    def run_program(self, *command, status=0, variables=None, **options):
        changed = environment(**self.variables | (variables or {}))
        return run(*command, status=status, env=changed, cwd=self.folder, **options)

    def vkhone(self, *arguments, **options):
        return self.run_program(VKHONE, *arguments, **options)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def compile(self, name, source):
        """Makes NAME.spv of GLSL; the name's suffix gives the stage."""
        module = self.folder / f"{name}.spv"
        run(tool("glslangValidator"), "-V", self.write(name, source), "-o", module)
        return module

    def kernel(self, name, body, declarations=""):
        """A compute shader for `vkhone-workload dispatch`, whose buffer starts as data[i] = i."""
        return self.compile(f"{name}.comp", f"{KERNEL}{declarations}\nvoid main() {{ {body} }}\n")

    def hash_of(self, module):
        report = self.vkhone("opt", module, "-o", "/dev/null", "--passes", "none", "--report", "-").stdout
        return re.search(r'"hash":"(\w{32})"', report)[1]


def main():
    """Runs the calling script's tests. They count as skipped only if all were."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) == result.testsRun else 0)
