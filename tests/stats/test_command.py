"""What `vkhone stats` takes, concludes and survives."""

import json
import os

from stats.fixture import StatsTest
from support.commands import WORKLOAD, main

ORDERS = {
    "size": 0,
    "scratch": 1,
    "occupancy": 2,
    "strange": 3,
    "crash": 16,
    "hang": 17,
    "refuse": 18,
    "exit": 19,
}
USUAL = {"size": 200, "scratch": 4, "occupancy": 8}


class Command(StatsTest):
    def ordering(self, name, **orders):
        words = (f"0x0be7{ORDERS[key]:02x}{value:02x}u" for key, value in orders.items())
        stores = "".join(f"data[{index}] = {word};" for index, word in enumerate(words))
        return self.kernel(name, stores, f"uint {name.replace('/', '_')};")

    def replacing(self, pairs):
        """The arguments under which B compiles the second module of each pair in the place of the first."""
        rules = (f"[{a.name}]\nshader = {self.hash_of(a)}\nreplace = {b}\n" for a, b in pairs)
        return "--b", "none", "--b-rules", self.write("b.rules", "".join(rules)), *(a for a, _ in pairs)

    def test_effects_totals_and_extremes(self):
        cases = {
            "same": ({}, {}, "identical"),
            "five_percent": ({}, {"size": 210}, "changed"),
            "larger": ({}, {"size": 211}, "hurt"),
            "eight_more": ({"size": 10}, {"size": 18}, "changed"),
            "nine_more": ({"size": 10}, {"size": 19}, "hurt"),
            "more_scratch": ({}, {"scratch": 5, "size": 100}, "hurt"),
            "less_occupancy": ({}, {"occupancy": 7}, "hurt"),
            "for_scratch": ({}, {"size": 250, "scratch": 0}, "helped"),
            "for_occupancy": ({}, {"size": 250, "occupancy": 16}, "helped"),
            "traded": ({}, {"scratch": 0, "occupancy": 7}, "changed"),
            "strange": ({}, {"strange": 1}, "changed"),
        }
        pairs = [
            (self.ordering(name, **USUAL | a), self.ordering(f"b/{name}", **USUAL | b))
            for name, (a, b, _) in cases.items()
        ]
        shaders = self.stats(*self.replacing(pairs))
        self.assertEqual(
            {name: shader["effect"] for name, shader in shaders.items()},
            {name: effect for name, (_, _, effect) in cases.items()},
        )
        self.assertEqual(
            shaders["same"]["a"]["statistics"]["Driver pipeline hash"], 2**64 - 1 - pairs[0][0].stat().st_size
        )
        self.assertGreater(shaders["same"]["b"]["creation_nanoseconds"], 0)
        self.assertEqual(
            self.report["totals"]["Instructions"]["worst"], {"file": str(pairs[4][0]), "a": 10, "b": 19}
        )
        self.assertRegex(self.text, r"Instructions +1820 +1858 +\+2.09% +1 +6\n")
        self.assertRegex(self.text, r"Subgroups per SIMD \(\+\) +88 +94 +\+6.82% +1 +2\n")
        self.assertRegex(self.text, r"(?s)Strangeness \(\?\).*does not know which way")
        self.assertRegex(self.text, r"(?s)Most helped.*Instructions +200 +100 .*Most hurt.*nine_more")
        self.assertIn("1 identical, 2 helped, 4 hurt (36.4%), 4 changed", self.text)
        self.assertIn("rules that fired on 11 shaders", self.text)
        self.assertNotIn("hash", self.text)

    def test_each_side_gets_its_pass_list(self):
        module = self.kernel("dead", "uint unused = 0x0be70063u;")
        for arguments, expected in (((), [99, 0]), (("--a", "default", "--b", "none"), [0, 99])):
            shader = self.stats(*arguments, module)["dead"]
            self.assertEqual([shader[side]["statistics"]["Instructions"] for side in "ab"], expected)

    def test_rules_that_name_an_application(self):
        module = self.kernel("dead", "uint unused = 0x0be70063u;")
        rules = self.write("game.rules", "[tidy]\napplication = Game\nengine = Motor\npasses = default\n")
        arguments = ("--b", "none", "--b-rules", rules, module)
        self.assertEqual(self.stats(*arguments)["dead"]["effect"], "identical")
        self.assertIn("needs --application", self.text)
        shader = self.stats("--application", "Game", "--engine", "Motor", *arguments)["dead"]
        self.assertEqual((shader["effect"], shader["b"]["rules"]), ("helped", ["tidy"]))

    def test_a_driver_that_fails(self):
        reasons = {"crash": "crashed.*last words", "hang": "more than 8 s", "exit": "ended"}
        fine = [(self.ordering(f"fine{i}", size=i), self.ordering(f"b/fine{i}", size=9)) for i in range(3)]
        failing = [(self.ordering(name, size=1), self.ordering(f"b/{name}", **{name: 1})) for name in reasons]
        shaders = self.stats("--timeout", 8, "-j", 1, *self.replacing([*fine[:1], *failing, *fine[1:]]))
        for name, reason in reasons.items():
            self.assertNotIn("error", shaders[name]["a"])
            self.assertRegex(shaders[name]["b"]["error"], reason)
            self.assertRegex(self.text, f"{name}.comp.spv: under B, the driver .*{reason}")
        self.assertEqual([shaders[f"fine{i}"]["b"]["statistics"]["Instructions"] for i in range(3)], [9] * 3)
        self.assertEqual(self.report["totals"]["Instructions"]["a"], 0 + 1 + 2)

    def test_a_driver_that_refuses(self):
        pair = self.ordering("accepted", size=1), self.ordering("b/accepted", refuse=1)
        shaders = self.stats(*self.replacing([pair]), self.ordering("refused", refuse=1))
        self.assertIn("rejected the rewritten shader", shaders["accepted"]["b"]["unchanged_because"])
        self.assertRegex(self.text, "Sent unchanged under B:\n.*accepted.comp.spv: the driver rejected")
        self.assertIn("refused.comp.spv: the driver refused the pipeline", self.text)

    def test_folders_and_files_that_are_no_modules(self):
        module = self.ordering("tree/inner/good", size=1)
        self.write("tree/empty.spv", b"")
        self.write("tree/cut.spv", module.read_bytes()[:30])
        self.write("tree/text.spv", "#version 450\n")
        self.write(os.fsdecode(b'tree/odd\xff"\x1b.spv'), module.read_bytes())
        (self.folder / "tree/inner/circle").symlink_to("..")
        shaders = self.stats("tree")
        self.assertEqual((len(self.report["shaders"]), self.report["counts"]["built"]), (5, 2))
        for name in ("empty", "cut", "text"):
            self.assertIn(f"tree/{name}.spv: {shaders[name]['a']['error']}", self.text)
        self.stats("tree/empty.spv", status=1)
        with module.open("rb") as stream:
            self.assertEqual(self.stats("-", stdin=stream)["-"]["effect"], "identical")
        (self.folder / "nothing").mkdir()
        self.assertIn("holds no .spv", self.vkhone("stats", "nothing", status=1).stderr)
        self.assertIn("absent.spv", self.vkhone("stats", "absent.spv", status=1).stderr)
        self.assertIn(
            "there is llvmpipe", self.vkhone("stats", "--device", "Voodoo", module, status=1).stderr
        )
        self.assertIn("'inline'", self.vkhone("stats", "--b", "inlin", module, status=2).stderr)
        without_driver = self.vkhone("stats", module, status=1, variables={"VK_DRIVER_FILES": "absent.json"})
        self.assertIn("no Vulkan", without_driver.stderr)

    def test_a_dump_gives_the_specialization_values(self):
        module = self.kernel("tunable", "data[0] = N;", "layout(constant_id = 3) const uint N = 1;")
        obedient = dict(self.variables)
        for passes in ("default", "none"):
            self.use_driver()
            for values in (["3=5"], ["3=70000"], ["3=5"], []):
                self.vkhone(
                    "run",
                    "--passes",
                    passes,
                    "--dump-dir",
                    passes,
                    "--",
                    WORKLOAD,
                    "dispatch",
                    module,
                    *values,
                )
            self.variables |= obedient
            self.stats(passes)
            given = sorted(shader["a"]["statistics"]["Specialization"] for shader in self.report["shaders"])
            self.assertEqual(given, [0, 5, 70000])
        uses = sorted((self.folder / "default").glob("*.json"))
        self.assertTrue(all(use.with_suffix(".out.spv").exists() for use in uses))
        self.assertIn(
            [{"id": 3, "size": 4, "bits": "0x5"}],
            [json.loads(use.read_text())["specialization"] for use in uses],
        )
        uses[0].write_text("{")
        self.stats(f"default/{self.hash_of(module)}.spv")
        self.assertIn("Built 2 of 3", self.text)

    def test_a_driver_without_statistics(self):
        self.use_driver()
        shader = self.stats(self.ordering("plain", size=1))["plain"]
        self.assertEqual(shader["a"]["statistics"], {})
        self.assertGreater(shader["a"]["creation_nanoseconds"], 0)
        self.assertIn("lacks VK_KHR_pipeline_executable_properties", self.text)


if __name__ == "__main__":
    main()
