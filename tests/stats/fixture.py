"""A test case that runs `vkhone stats`, by default on the obedient driver."""

import json
from pathlib import Path

from support import drivers
from support.commands import CommandTest
from support.harness import BUILD


class StatsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.use_driver()
        manifest = json.loads(Path(drivers.lavapipe()["VK_DRIVER_FILES"]).read_text())
        self.variables |= {
            "VK_DRIVER_FILES": BUILD / "tests/stats/obedient_driver.json",
            "OBEY_LIBRARY": manifest["ICD"]["library_path"],
        }

    def stats(self, *arguments, **options):
        """The JSON's shaders by file name, up to its first dot. The rest is left in `report` and `text`."""
        self.text = self.vkhone("stats", "--json", "stats.json", *arguments, **options).stdout
        self.report = json.loads((self.folder / "stats.json").read_text())
        return {Path(shader["file"]).name.split(".")[0]: shader for shader in self.report["shaders"]}
