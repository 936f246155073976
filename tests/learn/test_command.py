"""vkhone learn, on the bundled kernel whose push constants hold a frame counter and one of three materials."""

import configparser
import re
import signal
import subprocess
import time
import unittest

from ab.playing import SceneTest, read_records
from support import drivers
from support.harness import BUILD, VKHONE

WORKLOAD = (BUILD / "bin/vkhone-workload", "--cpu", "--groups", 4)
COMBINER = (*WORKLOAD, "--repeats", 12, "combiner")
FRAME, WIDTH, STAGE_COUNT, FIRST_STAGE = "push+0", "push+4", "push+8", "push+12"
MATERIALS = {(640, 2, 0x417), (640, 3, 0x641), (320, 4, 0x1417)}


class Learning(SceneTest):
    def driver(self):
        return drivers.lavapipe()

    def learn(self, *arguments, **options):
        self.done = self.vkhone("learn", "-o", "new/out.rules", *arguments, **options)
        return self.rules()

    def rules(self):
        self.vkhone("rules", "check", "new/out.rules")
        self.text = (self.folder / "new/out.rules").read_text()
        rules = configparser.ConfigParser()
        rules.read_string(self.text)
        return [rules[name] for name in rules.sections()]

    def check_materials(self, rule):
        variants = [dict(re.findall(r"(push\+\d+)=(\w+)", text)) for text in rule["freeze"].split("|")]
        found = [
            tuple(int(words[word], 0) for word in (WIDTH, STAGE_COUNT, FIRST_STAGE)) for words in variants
        ]
        self.assertCountEqual(found, MATERIALS)
        self.assertNotIn(FRAME + "=", rule["freeze"])

    def test_its_rule_freezes_the_materials_and_changes_no_result(self):
        (rule,) = self.learn("--", *COMBINER)
        self.check_materials(rule)
        self.assertEqual(rule["application"], "vkhone-workload")
        self.assertRegex(self.text, r"#   3\d\.\d%.*width = 320, stage_count = 4")
        self.assertIn("3 variants, for 100% of its work", self.done.stderr)
        self.assertIn("vkhone run --rules new/out.rules", self.done.stderr)

        frozen = self.vkhone("run", "--rules", "new/out.rules", "--report", "report", "--", *COMBINER)
        plain = self.vkhone("run", "--passes", "none", "--", *COMBINER)
        self.assertEqual({self.done.stdout, frozen.stdout}, {plain.stdout})
        shader = [record for record in read_records(self.folder / "report") if record["event"] == "shader"][
            -1
        ]
        self.assertEqual(shader["rules"], [rule.name])
        self.assertGreater(shader["bytes_out"], shader["bytes_in"])
        self.assertFalse(shader.get("warnings"))

    def test_spec_names_only_the_values_that_differ(self):
        script = '"$@" --spec 5=1 --spec 6=9 && "$@" --spec 5=2 --spec 6=9'
        rules = self.learn("--", "sh", "-c", script, "sh", *COMBINER)
        self.assertCountEqual([rule["spec"] for rule in rules], ["5=0x1", "5=0x2"])

    def test_it_says_when_nothing_is_worth_freezing(self):
        self.assertEqual(self.learn("--skip", 1000, "--", *COMBINER), [])
        self.assertIn("did not run after the time to skip", self.done.stderr)
        self.assertIn("nothing worth freezing", self.done.stderr)

    def test_the_duration_ends_a_program_and_its_children(self):
        lingering = ("sh", "-c", '"$@"; sleep 1000 & wait', "sh", *COMBINER)
        for seconds in (1.5, 10, 60):  # a busy machine needs longer for the kernel
            done = self.vkhone(
                "learn", "-o", "new/out.rules", "--duration", seconds, "--", *lingering, status=None
            )
            if "combiner sum" in done.stdout:
                break
        self.assertEqual(done.returncode, 0)
        self.check_materials(*self.rules())

    def test_ctrl_c_ends_the_run_and_keeps_what_it_taught(self):
        script = '"$@"; touch ran; exec sleep 1000'
        command = (
            VKHONE,
            "learn",
            "-o",
            "new/out.rules",
            "--",
            "sh",
            "-c",
            script,
            "sh",
            *map(str, COMBINER),
        )
        with subprocess.Popen(command, cwd=self.folder, env=self.variables()) as learner:
            while not (self.folder / "ran").exists() and learner.poll() is None:
                time.sleep(0.02)
            learner.send_signal(signal.SIGINT)
            self.assertEqual(learner.wait(60), 0)
        self.check_materials(*self.rules())

    def test_a_program_that_fails_still_teaches(self):
        self.check_materials(*self.learn("--", "sh", "-c", '"$@"; exit 7', "sh", *COMBINER, status=7))
        self.assertIn("failed with status 7", self.done.stderr)

    def test_without_a_run_there_is_no_file(self):
        self.assertIn("never loaded", self.vkhone("learn", "-o", "out.rules", "--", "true", status=1).stderr)
        self.vkhone("learn", "-o", "out.rules", "--", "./missing", status=127)
        self.vkhone("learn", "-o", "out.rules", "--duration", 1, "--skip", 2, "--", "true", status=2)
        self.vkhone("learn", "--", "true", status=2)
        self.assertFalse((self.folder / "out.rules").exists())


if __name__ == "__main__":
    unittest.main()
