"""Runs the test application under the layer, in a folder of its own."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from support.harness import BUILD, SKIPPED, Skip, run

LAYER = "VK_LAYER_HONE_optimizer"
HERE = BUILD / "tests/layer"
APPLICATION = HERE / "layer_application"
TEST_DRIVER = {"VK_DRIVER_FILES": HERE / "driver.json"}


def shader(name):
    return HERE / f"{name}.spv"


class LayerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="vkhone-")))
        self.report = self.folder / "report"

    def launch(self, *arguments, program=APPLICATION, **changes):
        """By default, creates one module on the test driver. A variable set to None is left out."""
        variables = {
            "HOME": self.folder,
            "PATH": os.environ["PATH"],
            "XDG_DATA_DIRS": BUILD / "share",
            "ENABLE_VKHONE": 1,
            "VK_HONE_REPORT": self.report,
        }
        variables |= TEST_DRIVER | changes
        self.report.unlink(missing_ok=True)
        done = run(
            program,
            *(arguments or ("module", shader("plain.comp"))),
            status=None,
            cwd=self.folder,
            env={name: str(value) for name, value in variables.items() if value is not None},
        )
        if done.returncode == SKIPPED:
            raise Skip("the driver lacks an extension that this path needs")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def records(self, event="shader"):
        lines = self.report.read_text().splitlines() if self.report.exists() else []
        return [record for record in map(json.loads, lines) if record["event"] == event]

    def field(self, name, event="shader"):
        return [record[name] for record in self.records(event)]
