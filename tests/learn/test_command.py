"""vkhone learn, on the bundled kernel whose push constants hold a frame counter and one of three materials."""

import configparser
import re
import signal
import subprocess
import time
import unittest

from ab.playing import SceneTest, read_records
from support import drivers
from support.harness import BUILD, SOURCE, VKHONE, run
from support.spirv import compile_shader

WORKLOAD = (BUILD / "bin/vkhone-workload", "--cpu", "--groups", 4)
COMBINER = (*WORKLOAD, "--repeats", 12, "combiner")
APPLICATION = BUILD / "tests/learn/observe_application"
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

    def module(self, stage, *options):
        source = SOURCE / "tests/learn/shaders/modes.glsl"
        options = ["-S", stage[:4].lower(), f"-D{stage}", *options]
        return compile_shader(source, self.folder / f"{stage}.spv", "vulkan1.0", options)

    def test_it_counts_shaders_that_never_ran(self):
        self.assertEqual(self.learn("--", APPLICATION, "set", 0, self.module("COMPUTE")), [])
        self.assertIn("2 shaders did not run", self.done.stderr)

    def test_it_names_shaders_whose_uniforms_are_out_of_reach(self):
        self.assertEqual(self.learn("--", APPLICATION, "set", 1, self.module("COMPUTE", "-DARRAY")), [])
        self.assertRegex(self.done.stderr, r"could not observe .* and 1 more: .* array of descriptors")

    def test_each_entry_point_of_a_module_gets_only_its_own_variants(self):
        both = self.folder / "both.spv"
        vertex = self.module("VERTEX", "-e", "corners", "--source-entrypoint", "main")
        run("spirv-link", vertex, self.module("FRAGMENT"), "-o", both)
        program = (APPLICATION, "named", 64, both, both)
        rules = self.learn("--", *program)
        self.assertCountEqual([rule["entry_point"] for rule in rules], ["corners", "main"])
        self.assertIn("instructions: mode = 2\n", self.text)

        frozen = self.vkhone("run", "--rules", "new/out.rules", "--report", "report", "--", *program)
        self.assertEqual(frozen.stdout, self.done.stdout)
        fired = [record["rules"] for record in read_records(self.folder / "report") if record.get("rules")]
        self.assertCountEqual(fired, [[rule.name] for rule in rules])

    def test_the_duration_ends_a_program_and_its_children(self):
        lingering = ("sh", "-c", '"$@"; echo finished; sleep 1000 & wait', "sh", *COMBINER)
        for seconds in (1.5, 10, 60):  # a busy machine needs longer for the kernel
            done = self.vkhone(
                "learn", "-o", "new/out.rules", "--duration", seconds, "--", *lingering, status=None
            )
            if "finished" in done.stdout:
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
