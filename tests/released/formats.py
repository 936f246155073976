"""What users stored with release 0.1.0 opens whole, and today's records have all the fields of that time.

That release wrote report.jsonl and timing.jsonl for RUN, under the settings and the rules beside them.
"""

import json
import re
import shutil
from pathlib import Path

from ab.playing import read_records
from support.commands import WORKLOAD, CommandTest, main

HERE = Path(__file__).parent
RUN = (WORKLOAD, "--repeats", 6, "--groups", 1, "copy-loop")
REPLAY = (
    "sh",
    "-c",
    'cat report.jsonl >> "$VKHONE_RUN_REPORT"; cat timing.jsonl >> "${VK_HONE_TIMING:-/dev/null}"',
)


def fields(path):
    return {
        (record["event"], key, type(value) is str)
        for record in read_records(path)
        for key, value in record.items()
    }


class Version1(CommandTest):
    def take(self, *names):
        for name in names:
            shutil.copy(HERE / name, self.folder)

    def test_rules(self):
        listed = self.vkhone("rules", "list", HERE / "every-key.rules").stdout
        self.assertEqual(re.sub(r"(?m)^#.*\n", "", listed), (HERE / "every-key.rules").read_text() + "\n")

    def test_settings_give_the_same_records(self):
        self.use_driver()
        self.take("vk_layer_settings.txt", "every-key.rules")
        self.assertNotIn("warning", self.vkhone("run", "--", *RUN).stderr)
        for name in ("report.jsonl", "timing.jsonl"):
            self.assertEqual(fields(HERE / name) - fields(self.folder / name), set())
        self.assertEqual(read_records(self.folder / "report.jsonl")[0]["passes"], "size")
        self.assertTrue(any((self.folder / "dump").iterdir()) and any((self.folder / "cache").iterdir()))

    def test_report(self):
        self.take("report.jsonl", "timing.jsonl")
        said = self.vkhone("run", "--", *REPLAY).stderr
        self.assertIn("3616 bytes in, 2940 bytes out", said)
        self.assertIn("rule [kernels] fired on 1 shader (c1aa4c1f)", said)
        self.assertIn("rule [never] never matched: it wants uses = OpKill", said)

    def test_timing(self):
        self.take("report.jsonl", "timing.jsonl")
        self.vkhone("ab", "--live", "--json", "ab.json", "--", *REPLAY)
        (pipeline,) = json.loads((self.folder / "ab.json").read_text())["pipelines"]
        self.assertEqual((pipeline["name"], pipeline["a"]["creation_nanoseconds"]), ("copy-loop", 880451))
        self.assertEqual([pipeline[side]["samples"] for side in "ab"], [[84930, 86122], [390762, 2727705]])


if __name__ == "__main__":
    main()
