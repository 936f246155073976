"""vkhone ab gives the right answer or the cause, whatever is wrong with the program, a side or the disk."""

import unittest

from ab.playing import HERE, QUICK, SCENE, SceneTest, named, replacements, scene, shader_hash, shell
from support.harness import VKHONE, run

SAME_CODE = "sent the driver the same code"


class Sides(SceneTest):
    def refused(self, *options):
        done = self.vkhone("ab", *options, "--", *SCENE, status=1)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_rules_that_do_not_load_or_match(self):
        for option, text, cause in (
            ("--b-rules", "[typo]\npases = size", "unknown key 'pases'"),
            ("--rules", "[typo]\npases = size", "do not load"),
            ("--a-rules", "# nothing", "there is no rule"),
            ("--b-rules", "[other]\napplication = other\npasses = size", "no rule in side.rules matched"),
        ):
            with self.subTest(text):
                (self.folder / "side.rules").write_text(text)
                self.assertIn(cause, self.refused(option, "side.rules"))

    def test_replacements_that_are_refused_or_match_nothing(self):
        folder = self.folder / "edited"
        folder.mkdir()
        self.assertIn("it holds no file named HASH.spv", self.refused("--b-replace-dir", folder))
        other_stage = (HERE / "shaders/work.frag.spv").read_bytes()
        for name, cause in (
            ("0" * 32, "no shader was replaced"),
            (shader_hash(HERE / "shaders/work.comp.spv"), "B does not get its shader"),
        ):
            (folder / f"{name}.spv").write_bytes(other_stage)
            for mode in ((), ("--live",)):
                with self.subTest((cause, mode)):
                    self.assertIn(cause, self.refused(*mode, "--b-replace-dir", folder))

    def test_the_same_code_is_pointed_out(self):
        copies = replacements(self.folder / "copies", "shaders")
        for options, is_same in (
            ((*QUICK, "--b-replace-dir", copies), True),
            (("--live", "--a", "default"), True),
            (("--live",), False),
        ):
            with self.subTest(options):
                report = self.ab(*options, "--", *scene("light-only", 12))
                self.assertEqual((report["same_code"], SAME_CODE in self.done.stdout), (is_same, is_same))


class Runs(SceneTest):
    def test_a_launcher_that_leaves_first(self):
        slow = replacements(self.folder / "slow", "much-slower")
        launcher = '(while kill -0 $$; do sleep 0.01; done; exec setsid "$@") &'
        report = self.ab(*QUICK, "--b-replace-dir", slow, "--", "sh", "-c", launcher, "sh", *SCENE)
        self.assertAlmostEqual(named(report, "light")["speedup"], 1 / 20)

    def test_a_live_run_that_fails_keeps_its_frames(self):
        slow = replacements(self.folder / "slow", "much-slower")
        for ending in ("exit 1", "kill -KILL $$"):
            with self.subTest(ending):
                program = shell(ending, scene("light-only", 12))
                report = self.ab("--live", "--b-replace-dir", slow, "--", *program, status=1)
                self.assertAlmostEqual(named(report, "light")["speedup"], 1 / 20)
                self.assertIn("only the frames until then count", self.done.stdout)


class Files(SceneTest):
    def test_output_paths_are_checked_first(self):
        for option, path in (("--html", "absent/page.html"), ("--json", ".")):
            said = self.vkhone("ab", option, path, "--", "touch", "ran", status=1).stderr
            self.assertIn(f"cannot write {path}", said)
        for command in ("ab", "profile"):
            done = self.vkhone(command, "--json", "out", "--html", "out", "--", "touch", "ran", status=1)
            self.assertIn("two reports would go there", done.stderr)
        self.assertFalse((self.folder / "ran").exists())

    def test_a_scratch_folder_without_room(self):
        limited = ("sh", "-c", 'ulimit -f 8; exec "$@"', "sh", VKHONE, "ab", "--", *SCENE)
        said = run(*limited, status=1, env=self.variables(MESA_SHADER_CACHE_DISABLE="true")).stderr
        self.assertIn("set TMPDIR to a folder with room", said)

    def test_colons_in_paths(self):
        variables = self.variables()
        self.folder /= "12:30 %c"
        self.folder.mkdir()
        for name, passes in (("a:b.rules", "none"), ("both.rules", "size")):
            (self.folder / name).write_text(f"[{name}]\npasses = {passes}")
        options = ("--rules", "both.rules", "--b-rules", "a:b.rules", "--report", "report")
        variables["TMPDIR"] = str(self.folder)
        run(VKHONE, "ab", *QUICK, *options, "--", *SCENE, cwd=self.folder, env=variables)
        self.assertIn('"rules":["both.rules","a:b.rules"]', (self.folder / "report").read_text())


if __name__ == "__main__":
    unittest.main()
