"""vkhone ab on lavapipe, with a clock that counts work, so that every figure is exact."""

import json
import os
import signal
import subprocess
import unittest

from ab.playing import (
    HERE,
    QUICK,
    SCENE,
    SceneTest,
    named,
    pretending_driver,
    replacements,
    scene,
    shader_hash,
    shell,
)
from support.harness import VKHONE


class Comparing(SceneTest):
    def test_a_slow_replacement_is_slower(self):
        slow = replacements(self.folder / "slow", "much-slower")
        report = self.ab("--b-replace-dir", slow, "--runs", 10, "--check-stdout", "--", *scene("compute", 3))
        self.assertEqual([pipeline["name"] for pipeline in report["pipelines"]], ["heavy", "light"])
        heavy = named(report, "heavy")
        self.assertEqual(heavy["shaders"], [shader_hash(HERE / "shaders/work.comp.spv")])
        self.assertEqual(heavy["specialization"], ["compute:0=3200"])
        self.assertEqual((heavy["verdict"], report["whole"]["verdict"]), ("slower", "slower"))
        for figure in ("low", "speedup", "high"):
            self.assertAlmostEqual(heavy[figure], 1 / 20)
        self.assertEqual(len(heavy["a"]["samples"]), 10)
        self.assertGreater(heavy["b"]["creation_nanoseconds"], 0)
        self.assertEqual(report["output"], "same")
        self.assertRegex(self.done.stdout, r"(?s)slower +\w{8} +heavy\n.* light\n.*B is slower on the whole")

    def test_live(self):
        slow = replacements(self.folder / "slow", "much-slower")
        report = self.ab("--live", "--a-replace-dir", slow, "--", *scene("render-pass", 30))
        self.assertEqual(named(report, "heavy")["verdict"], "faster")
        self.assertAlmostEqual(named(report, "heavy")["speedup"], 20)
        self.assertEqual(named(report, "heavy")["stages"], ["vertex", "fragment"])

    def test_draws_that_timestamps_miss_are_reported_by_pass(self):
        slow = replacements(self.folder / "slow", "much-slower")
        for method in (("--live",), QUICK):
            with self.subTest(method):
                words = (*method, "--b-replace-dir", slow, "--", *scene("render-pass", 12))
                report = self.ab(*words, PRETEND_TILES=1)
                (row,) = report["pipelines"]
                self.assertEqual((report["by_pass"], row["kind"], row["share"]), (True, "pass", 1))
                self.assertEqual({member["name"] for member in row["members"]}, {"light", "heavy"})
                self.assertAlmostEqual(row["speedup"], 1 / 20)
                self.assertAlmostEqual(report["whole"]["speedup"], 1 / 20)
                self.assertIn("account for 0% of the passes' time", self.done.stdout)

    def test_live_explains_a_program_that_records_once(self):
        report = self.ab("--live", "--", *scene("secondary-draws", 6), status=1)
        self.assertEqual((report["pipelines"], len(report["unpaired"])), ([], 2))
        self.assertIn("without --live", self.done.stdout)

    def test_order_is_balanced_and_warm_up_is_set_aside(self):
        report = self.ab("--runs", 4, "--passes", "size", "--", *shell("echo $VK_HONE_PASSES >>order"))
        order = "".join(line[0] for line in (self.folder / "order").read_text().split())
        self.assertEqual((order, report["runs"]), ("ns" + "nssn" * 2, 4))

    def test_stops_when_tight_and_reports_driver_statistics(self):
        report = self.ab("--", *SCENE, **pretending_driver(valid_bits=36))
        self.assertEqual((report["runs"], report["stopped_because"]), (6, "the intervals were tight"))
        light = named(report, "light")
        self.assertEqual((light["speedup"], light["verdict"]), (1, "inconclusive"))
        figures = {"executable": "Kernel", "name": "Registers", "a": "42", "b": "42"}
        self.assertEqual(light["statistics"], [figures])

    def test_time_limit(self):
        report = self.ab("--time-limit", 0, "--", *SCENE)
        self.assertEqual((report["runs"], report["stopped_because"]), (4, "the time limit was reached"))

    def test_duration_stops_a_program_that_never_exits(self):
        for seconds in (2, 15, 60):  # a busy machine needs longer for the first frames
            options = ("--live", "--duration", seconds, "--json", "report.json")
            if self.vkhone("ab", *options, "--", *scene("light-only", 10**9), status=None).returncode == 0:
                break
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual((report["failures"], len(report["pipelines"])), ([], 1))

    def test_ctrl_c_gives_a_report(self):
        waiting = "echo >>runs; test $(wc -l <runs) -lt 5 || { echo >waiting; sleep 100; }"
        os.mkfifo(self.folder / "waiting")
        command = [str(word) for word in (VKHONE, "ab", "--warm-up", 0, "--json", "-", "--", *shell(waiting))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=self.folder, env=self.variables(), **pipes) as process:
            (self.folder / "waiting").read_text()
            process.send_signal(signal.SIGINT)
            report = json.loads(process.stdout.read())
        self.assertEqual((process.returncode, report["runs"], report["failures"]), (-signal.SIGINT, 2, []))

    def test_untimed_work_is_reported(self):
        report = self.ab(*QUICK, "--", *scene("secondary-twice", 1), status=1)
        self.assertEqual(
            report["untimed"], [{"reason": "a command buffer for simultaneous use", "commands": 16}]
        )


class Failing(SceneTest):
    def test_a_failed_run_is_reported_and_left_out(self):
        third_fails = "echo >>runs; test $(wc -l <runs) -ne 3 || { echo broken >&2; exit 7; }"
        report = self.ab(*QUICK, "--", *shell(third_fails), status=1)
        reason = 'it exited with status 7, after saying "broken"'
        self.assertEqual(report["failures"], [{"side": "b", "reason": reason}])
        self.assertEqual(len(named(report, "light")["b"]["samples"]), 2)
        self.assertIn(reason, self.done.stdout)

    def test_a_side_that_always_crashes(self):
        report = self.ab("--", *shell("test $VK_HONE_PASSES = none || kill -KILL $$"), status=1)
        self.assertEqual((report["pipelines"], report["stopped_because"]), ([], "too many runs failed"))

    def test_output_checks(self):
        for option, script, outcome in (
            ("--check-stdout", "echo $VK_HONE_PASSES", "different"),
            ("--check-stdout", "echo $VK_HONE_PASSES >&2", "same"),
            ("--check-stdout", "echo $$", "unstable"),
            ("--check-file=out", "echo $VK_HONE_PASSES >out", "different"),
            ("--check-file=out", "echo $$; echo same >out", "same"),
        ):
            with self.subTest(script):
                report = self.ab(*QUICK, option, "--", *shell(script), status=int(outcome != "same"))
                self.assertEqual(report["output"], outcome)

    def test_a_stale_file_proves_nothing(self):
        (self.folder / "out").write_text("old")
        report = self.ab(*QUICK, "--check-file", "out", "--", *SCENE, status=1)
        self.assertEqual(report["failures"][0]["reason"], "it did not write out")

    def test_programs_that_cannot_be_measured(self):
        self.assertIn("never loaded", self.vkhone("ab", "--", "true", status=1).stderr)
        self.assertIn("cannot run", self.vkhone("ab", "--", "./absent", status=1).stderr)

    def test_wrong_usage(self):
        for words in (
            "--a unrol",
            "--runs 1",
            "--duration soon",
            "--timing file",
            "--live --runs 4",
            "--b-rules absent",
            "--live --b-command true",
            "--tolerance 1e-5",
            "--check-stdout --tolerance 1 --float-bits 24",
        ):
            with self.subTest(words):
                self.vkhone("ab", *words.split(), "--", "true", status=2)


if __name__ == "__main__":
    unittest.main()
