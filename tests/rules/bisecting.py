"""`vkhone bisect` on lavapipe, with shaders that have real bugs."""

import re

from support.commands import WORKLOAD, CommandTest, main
from support.harness import SOURCE

OUT_OF_RANGE = (SOURCE / "docs/examples/out-of-range.comp").read_text()


class Bisect(CommandTest):
    def setUp(self):
        super().setUp()
        self.use_driver()
        self.variables |= {"MESA_SHADER_CACHE_DISABLE": "false", "NODEVICE_SELECT": 1}

    def script(self, text):
        return ("--", "sh", "-c", text)

    def expecting(self, word):
        """A test that runs sound kernels, and one that reads table[9]: word 10, or word 4 once clamped."""
        self.buggy = self.compile("buggy.comp", OUT_OF_RANGE)
        first, second = (self.kernel(f"sound{i}", f"data[0] = {i};") for i in range(2))
        sound = f"{WORKLOAD} dispatch {first} && {WORKLOAD} dispatch {second}"
        return self.script(f"{sound} && {WORKLOAD} dispatch {self.buggy} | grep ^{word:08x}")

    def test_finds_the_workaround_and_the_shader(self):
        test = self.expecting(4)
        self.variables["TMPDIR"] = self.write("with:colon/file", "").parent
        self.assertNotIn("run 1", self.vkhone("bisect", "-o", "absent/found.rules", *test, status=1).stderr)
        rule = self.vkhone("bisect", "--repeat", "1", "-o", "found.rules", *test).stdout
        self.assertEqual(
            re.findall(r"(?m)^\w.*", rule),
            [
                "driver = MESA_LLVMPIPE",
                "application = vkhone-workload",
                f"shader = {self.hash_of(self.buggy)}",
                "passes = clamp-indices",
            ],
        )
        self.vkhone("run", *test, status=1)
        self.vkhone("run", "--rules", "found.rules", *test)

    def test_finds_a_workaround_that_mends_one_shader_and_breaks_another(self):
        buggy = self.compile("buggy.comp", OUT_OF_RANGE)
        reliant = self.write("reliant.spv", buggy.read_bytes()[:8] + b"twin" + buggy.read_bytes()[12:])
        test = self.script(
            f"{WORKLOAD} dispatch {reliant} | grep ^0000000a; kept=$?;"
            f"{WORKLOAD} dispatch {buggy} | grep ^00000004 && exit $kept"
        )
        rule = self.vkhone("bisect", "--repeat", "1", *test).stdout
        self.assertEqual(
            rule.splitlines()[-2:], [f"shader = {self.hash_of(buggy)}", "passes = clamp-indices"]
        )

    def test_finds_the_pass_and_the_shader(self):
        test = self.expecting(10)
        passes = ("--passes", "default,clamp-indices,zero-variables")
        done = self.vkhone("bisect", "--repeat", "1", *passes, *test)
        shader = self.hash_of(self.buggy)
        self.assertEqual(done.stdout.splitlines()[1:], [f"shader = {shader}", "passes = -clamp-indices"])
        self.assertIn("run 1: under the layer: fails", done.stderr)

        given, sent = sorted((self.folder / "vkhone-bisect").iterdir(), key=lambda path: len(path.name))
        self.assertEqual(given.read_bytes(), self.buggy.read_bytes())
        self.assertNotEqual(sent.read_bytes(), self.buggy.read_bytes())
        self.vkhone("run", *passes, "--rules", self.write("found.rules", done.stdout), *test)

    def test_finds_a_workaround_when_the_present_passes_already_mend_the_test(self):
        test = self.script(f"{WORKLOAD} dispatch {self.compile('buggy.comp', OUT_OF_RANGE)} | grep ^00000004")
        done = self.vkhone("bisect", "--repeat", "1", "--passes", "default,clamp-indices", *test)
        self.assertRegex(done.stdout, "driver = MESA_LLVMPIPE\n(.*\n)*passes = none,clamp-indices\n$")

    def test_shaders_that_change_from_run_to_run_are_not_named(self):
        buggy = self.compile("buggy.comp", OUT_OF_RANGE)
        new_generator_word = (
            f"echo >> runs; printf %04d $(wc -l < runs) | dd of={buggy} bs=4 seek=2 conv=notrunc"
        )
        test = self.script(f"{new_generator_word}; {WORKLOAD} dispatch {buggy} | grep ^00000004")
        done = self.vkhone("bisect", "--repeat", "1", *test)
        self.assertIn("differ from run to run", done.stderr)
        self.assertRegex(done.stdout, "application = vkhone-workload\npasses = clamp-indices\n$")

    def refuses(self, script, *options):
        kernel = self.kernel("sound", "data[0] = 1;")
        done = self.vkhone(
            "bisect", *options, *self.script(f"{WORKLOAD} dispatch {kernel}; {script}"), status=1
        )
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_notices_a_test_that_is_flaky_at_once(self):
        self.assertIn("flaky", self.refuses("mkdir once"))

    def test_notices_a_test_that_turns_flaky_during_the_search(self):
        self.assertIn("flaky", self.refuses("echo >> runs; test $(wc -l < runs) -gt 3", "--repeat", "1"))

    def test_says_when_there_is_nothing_to_find(self):
        self.assertIn("passes with and without", self.refuses("true", "--repeat", "1"))
        self.assertIn("no pass is at fault", self.refuses('test "$DISABLE_VKHONE"', "--repeat", "1"))
        said = self.vkhone("bisect", *self.script("echo broken; false"), status=1).stderr
        self.assertRegex(said, "(?s)never loaded.*the test said: broken")

    def test_a_hang_is_a_failure(self):
        said = self.vkhone("bisect", "--repeat", "1", "--timeout", "1", "--", "sleep", "60", status=1).stderr
        self.assertIn("fails (timed out)", said)


if __name__ == "__main__":
    main()
