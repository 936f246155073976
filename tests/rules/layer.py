"""Rules at work in a real program on lavapipe, and what `vkhone run` says of them."""

import json
import re

from ab.playing import scene
from support.commands import WORKLOAD, CommandTest, main
from support.harness import shader_records


class RulesInTheLayer(CommandTest):
    def setUp(self):
        super().setUp()
        self.use_driver()
        self.module = self.kernel("given", "data[0] = 0x11;")
        self.short_hash = self.hash_of(self.module)[:8]

    def dispatch(self, rules):
        """Returns the first word that the kernel wrote, and the standard error."""
        self.write("rules/a.rules", rules)
        options = ("--rules", "rules", "--report", "report")
        done = self.vkhone("run", *options, "--", WORKLOAD, "dispatch", self.module)
        return int(done.stdout.split()[0], 16), done.stderr

    def test_summary_says_what_fired_and_what_never_matched(self):
        _, said = self.dispatch(
            "[here]\ndriver = MESA_LLVMPIPE\nexecutable = vkhone-workload\nstage = compute\npasses = none\n"
            "[there]\ndriver = MESA_RADV\npasses = size\n"
            f"[kills]\nshader = {self.short_hash}\nuses = OpKill\npasses = size\n"
            "[typo]\nstaeg = vertex\npasses = size\n"
        )
        self.assertIn(f"rule [here] fired on 1 shader ({self.short_hash})", said)
        self.assertIn(
            "rule [there] never matched: it wants driver = MESA_RADV, and found 'MESA_LLVMPIPE'", said
        )
        self.assertIn("rule [kills] never matched: it wants uses = OpKill", said)
        self.assertIn("a.rules:14: unknown key 'staeg' (the nearest is 'stage')", said)
        (record,) = shader_records(self.folder / "report")
        self.assertEqual((record["rules"], record["result"]), (["here"], "skipped"))

    def test_summary_shows_a_negation(self):
        _, said = self.dispatch("[a]\ndriver != MESA_LLVMPIPE\nhide = no\n[b]\nstage != compute\nhide = no\n")
        self.assertIn("it wants driver != MESA_LLVMPIPE, and found 'MESA_LLVMPIPE'", said)
        self.assertIn("it wants stage != compute, and found no such shader", said)

    def test_set_spec_reaches_the_shader_with_and_without_the_optimizer(self):
        self.module = self.kernel(
            "valued", "data[0] = value;", "layout(constant_id = 1) const uint value = 3;"
        )
        for passes in ("default", "none"):
            self.assertEqual(self.dispatch(f"[a]\nset_spec = 1=0x44\npasses = {passes}\n")[0], 0x44)

    def test_summary_of_a_program_that_never_ends_its_device(self):
        rules = self.write(
            "a.rules",
            "[here]\nstage = compute\npasses = size\n"
            "[there]\ndriver = MESA_RADV\npasses = size\n"
            "[kills]\nstage = compute\nuses = OpKill\npasses = size\n",
        )
        said = self.vkhone("run", "--rules", rules, "--", *scene("light-only", 1, "_exit")).stderr
        self.assertEqual(
            re.findall(r"rule \[(\w+)\] (\w+)", said),
            [("here", "fired"), ("there", "never"), ("kills", "never")],
        )
        self.assertIn("it wants driver = MESA_RADV, and found 'MESA_LLVMPIPE'", said)
        self.assertIn("it wants stage = compute and uses = OpKill, and found no such shader", said)

    def test_the_cache_respects_rules(self):
        for rules in ("", "[a]\npasses = zero-variables\n", "", "[b]\npasses = zero-variables\n"):
            self.dispatch(rules)
        uses = [record["cache"] for record in shader_records(self.folder / "report")]
        self.assertEqual(uses, ["miss", "miss", "hit", "hit"])

    def test_replacement(self):
        self.kernel("fixed", "data[0] = 0x22;").rename(self.write("rules/fixed/a.spv", ""))
        rule = f"[fix]\nshader = {self.short_hash}\nreplace = fixed/a.spv\n"
        word, said = self.dispatch(rule)
        self.assertEqual(word, 0x22)
        self.assertIn("1 replaced", said)
        self.assertEqual(self.dispatch(rule + "[undo]\nreplace = none\n")[0], 0x11)

    def test_replacement_that_does_not_fit(self):
        self.kernel("rules/wide", "data[0] = more;", "layout(binding = 1) uniform More { uint more; };")
        word, said = self.dispatch("[fix]\nreplace = wide.comp.spv\n")
        self.assertEqual(word, 0x11)
        self.assertIn("is refused: it adds the descriptor at set 0, binding 1", said)

    def test_frozen_values_serve_one_side_of_ab_and_both_twins(self):
        self.write("a.rules", "[first]\nfreeze = push+4=640, push+8=2, push+12=0x417, push+16=0x1650\n")
        program = ("--json", "ab.json", "--", WORKLOAD, "--groups", 1, "--repeats", 4, "combiner")

        def sizes(*options):
            """Of what the driver got: without the rule, and with it."""
            (self.folder / "report").unlink(missing_ok=True)
            self.vkhone("ab", "--report", "report", *options, *program)
            records = shader_records(self.folder / "report")
            self.assertEqual([record for record in records if "warnings" in record], [])
            return [[r["bytes_out"] for r in records if r["rules"] == rules] for rules in ([], ["first"])]

        once = ("--runs", 2, "--warm-up", 0, "--check-stdout")
        plain, frozen = sizes("--a", "default", "--b-rules", "a.rules", *once)
        self.assertGreater(min(frozen), max(plain))
        self.assertEqual(json.loads((self.folder / "ab.json").read_text())["output"], "same")
        self.assertEqual(sizes("--live", "--rules", "a.rules"), [[], frozen[:1] * 2])

    def test_many_rules_make_a_short_summary(self):
        _, said = self.dispatch("".join(f"[{i}]\nshader = {i:032x}\npasses = none\n" for i in range(10000)))
        self.assertIn("and 9988 more rules never matched", said)
        self.assertLess(len(said.splitlines()), 20)


if __name__ == "__main__":
    main()
