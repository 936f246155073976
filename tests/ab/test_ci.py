"""vkhone ab as a gate: two builds, a limit, a tolerance, and the job that the manual shows."""

import json
import re
import shlex
import shutil
import textwrap
import unittest

from ab.playing import HERE, QUICK, SCENE, SceneTest, named, replacements, scene, shell
from support.harness import SOURCE, VKHONE, run, tool


def command_line(words):
    return shlex.join(map(str, words))


class Gate(SceneTest):
    def test_the_limit_decides_the_status(self):
        slow = replacements(self.folder / "slow", "much-slower")  # by 1900%
        for side, limit, status in (("b", 1800, 3), ("b", 2000, 0), ("a", 0, 0)):
            with self.subTest((side, limit)):
                options = ("--live", f"--{side}-replace-dir", slow, "--fail-if-slower", limit)
                self.ab(*options, "--", *scene("light-only", 12), status=status)
                self.assertEqual("light is slower in B by at least 1900.0%" in self.done.stderr, status == 3)

    def test_two_command_lines_are_paired_by_their_shaders(self):
        report = self.ab(*QUICK, "--b-command", command_line(scene("light-only", 5)), "--", *SCENE)
        self.assertEqual((named(report, "light")["speedup"], report["same_code"]), (1, True))

    def test_the_passes_of_two_builds_are_paired_by_their_pipelines(self):
        build = self.folder / "build"
        shutil.copytree(HERE / "shaders", build)
        shutil.copy(HERE / "much-slower/work.frag.spv", build)
        other = command_line(scene("render-pass", 3, shaders=build))
        report = self.ab(*QUICK, "--b-command", other, "--", *scene("render-pass", 3), PRETEND_TILES=1)
        (row,) = report["pipelines"]
        self.assertEqual(row["kind"], "pass")
        self.assertAlmostEqual(row["speedup"], 1 / 20)

    def test_work_that_only_b_does_counts_in_the_whole(self):
        options = ("--b-command", command_line(scene("compute", 3)), "--fail-if-slower", 100)
        report = self.ab(*QUICK, *options, "--", *SCENE, status=3)
        self.assertEqual((named(report, "light")["speedup"], report["whole"]["verdict"]), (1, "slower"))

    def test_a_tolerance(self):
        program = shell("test $VK_HONE_PASSES = none && echo 1.0 >out || echo 1.001 >out")
        for tolerance, status in ((0.01, 0), (0.0001, 1)):
            self.ab(*QUICK, "--check-file", "out", "--tolerance", tolerance, "--", *program, status=status)
        self.assertIn("In out: 1.0 against 1.001 in line 1.", self.done.stdout)


class DocumentedJob(SceneTest):
    """In a project whose build makes ./benchmark, which plays a scene with the committed shaders."""

    def commit(self, shaders):
        program = command_line(scene("compute", 2, shaders=HERE / shaders))
        (self.project / "benchmark.sh").write_text(f"#!/bin/sh\nexec {program}\n")
        (self.project / "Makefile").write_text("benchmark: benchmark.sh\n\tinstall $< $@\n")
        self.git("add", ".")
        self.git("commit", "-m", shaders)

    def git(self, *words):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        run(tool("git"), *identity, *words, cwd=self.project, env=self.variables(HOME=self.folder))

    def test_it_fails_a_change_that_is_slower(self):
        tool("make")
        self.project = self.folder / "project"
        self.project.mkdir()
        self.git("init")
        self.commit("shaders")
        self.commit("much-slower")

        job = re.search(r"(?m)^( +)- run: \|\n((?:\1    .*\n)+)", (SOURCE / "docs/ab.md").read_text())[2]
        script = f"sudo() {{ :; }}; PATH={VKHONE.parent}:$PATH\n{textwrap.dedent(job)}"
        run("bash", "-ec", script, cwd=self.project, env=self.variables(), status=3)
        report = json.loads((self.project / "ab.json").read_text())
        for name in ("heavy", "light"):
            self.assertAlmostEqual(named(report, name)["speedup"], 1 / 20)
        self.assertEqual((report["output"], report["same_code"]), ("same", False))
        self.assertTrue((self.project / "ab.html").exists())


if __name__ == "__main__":
    unittest.main()
