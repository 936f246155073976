"""Rule files, through `vkhone rules`: how they may be saved, what is a fault, and where they are found."""

import re

from support.commands import CommandTest, main
from support.harness import SOURCE
from support.spirv import compile_shader

CLEAN = """\
[sky]
driver = NVIDIA_PROPRIETARY
driver_version = >=535, <552
application = Pokémon Sky*
shader = 3fa94c1e, 5ca0
passes = none,zero-nan-outputs
"""


class RuleFiles(CommandTest):
    def listed(self, *paths, **options):
        return re.sub(r"(?m)^#.*\n|^\n", "", self.vkhone("rules", "list", *paths, **options).stdout)

    def names(self, **options):
        return re.findall(r"\[(.*)\]", self.listed(**options))

    def test_every_way_of_saving_reads_the_same(self):
        def each_line(replacement):
            return re.sub(r"(?m)^(\w+) = (.*)$", replacement, CLEAN)

        variants = {
            "clean": CLEAN,
            "crlf": CLEAN.replace("\n", "\r\n"),
            "cr": CLEAN.replace("\n", "\r"),
            "no last newline": CLEAN.rstrip(),
            "spaces": each_line("\t \\1\u00a0=  \\2 \t"),
            "no spaces": each_line(r"\1=\2"),
            "quotes": each_line(r'\1 = "\2"'),
            "single quotes": each_line(r"\1 = '\2' # why"),
            "curly quotes": each_line(r"\1 = “\2”"),
            "capital keys": each_line(lambda line: f"{line[1].upper().replace('_', '-')} = {line[2]}"),
            "comments": "; one\n// two\n" + each_line(r"\1 = \2 ; three"),
        }
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
            variants[encoding] = variants["crlf"].encode(encoding)
        for name, contents in variants.items():
            with self.subTest(name):
                self.assertEqual(self.listed(self.write("a.rules", contents)), CLEAN)

    def test_a_line_holds_the_most_values_that_can_be_frozen(self):
        variant = ", ".join(f"0.1+{4 * i}=0x{i:08x}" for i in range(1024))
        rule = f"[long]\nspec = 0=64, 3=1\nfreeze = {' | '.join([variant] * 64)}\n"
        self.assertTrue(self.listed(self.write("a.rules", rule)) == rule)

    def test_negations_are_listed_as_they_were_read(self):
        path = self.write("a.rules", "[a]\nhide=yes\nname!=a*\nDriver  != MESA_RADV\nname = *\nname != b*\n")
        expected = "[a]\ndriver != MESA_RADV\nname != a*\nname = *\nname != b*\nhide = yes\n"
        self.assertEqual(self.listed(path), expected)

    def test_a_fault_drops_its_rule_and_no_other(self):
        faults = {
            "freeze = push+2=1": "multiple of 4",
            "freeze = push+0=one": "bad value",
            "freeze = push+0=1 |": "not WORD=VALUE",
            "freeze = push+0=1, push+0=2": "given twice",
            "freeze = " + "|".join(f"push+0={i}" for i in range(65)): "limit of 64 variants",
            "spec = 64": "not ID=VALUE",
            "spec = 0=1x": "not ID=VALUE",
            "spec = 0=1, 0=2": "constant 0 twice",
            "set_spec = 0=1, 0=2": "'set_spec' gives constant 0 twice",
            "subgroup_size = 48": "not a subgroup size",
            "subgroup_size = 32, 64": "takes one value",
            "hide = maybe": "neither yes nor no",
            "hide != yes": "only a condition",
            "engine_version = new": "not a version",
            "stage != fragmnet": "nearest is 'fragment'",
            "drivr = MESA_RADV": "nearest is 'driver'",
            "driver = nvidia": "nearest is 'NVIDIA_PROPRIETARY'",
            "driver = MESA_RADW": "nearest is 'MESA_RADV'",
            "driver = lavapipe": "nearest is 'MESA_LLVMPIPE'",
            "driver: MESA_RADV": "expected 'key = value'",
            "driver_version = =>535": "not a version",
            "driver_version = 535.": "not a version",
            "driver_version = 99999999999": "not a version",
            "device = 10de:268g": "not a device",
            "stage = fragmnet": "nearest is 'fragment'",
            "shader = 3fa9 4c1e": "not a hash",
            "shader = " + "a" * 33: "not a hash",
            "shader = ,": "has no value",
            "application =": "has no value",
            'application = "Sky': "quotes",
            "uses = OpKil": "nearest is 'OpKill'",
            "passes = zero-nan-output": "nearest is 'zero-nan-outputs'); 'vkhone passes' lists the choices;",
            "passes = fold;cse": "unknown pass 'fold;cse' (the nearest is",
            "passes = float-controls=RTE": "followed by 16, 32 or 64",
            "replace = absent.spv": "No such file",
            "engine = again": "given twice",
        }
        for line, advice in faults.items():
            with self.subTest(line):
                text = f"[before]\npasses = none\n[bad]\nengine = x\n{line}\n[after]\npasses = size\n"
                done = self.vkhone("rules", "list", self.write("a.rules", text).name, status=1)
                self.assertRegex(done.stderr, rf"a\.rules:5: .*{re.escape(advice)}.*\[bad\] is ignored")
                self.assertEqual(re.findall(r"\[(.*)\]", done.stdout), ["before", "after"])

    def test_lines_under_a_broken_heading_join_no_other_rule(self):
        for heading in ("[bad", "bad]", "[bad] stage = vertex", "[]"):
            with self.subTest(heading):
                path = self.write("a.rules", f"[good]\npasses = none\n{heading}\nreplace = none\n")
                self.assertEqual(self.listed(path, status=1), "[good]\npasses = none\n")

    def test_check_exits_by_what_it_finds(self):
        self.assertIn("1 rule read, 0 faults", self.vkhone("rules", "check", "-", input=CLEAN).stdout)
        self.write("source.spv", "#version 450\n")
        faults = {
            "[idle]\nstage = vertex\n": "no action",
            "stage = vertex\n": "before any [name]",
            "[a]\nreplace = source.spv\n": "cannot use",
        }
        for text, complaint in faults.items():
            self.assertIn(complaint, self.vkhone("rules", "check", self.write("a", text), status=1).stderr)
        self.assertIn("No such file", self.vkhone("rules", "check", "absent", status=1).stderr)

    def test_order_of_folders_and_files(self):
        places = ["data2", "data1", "xdg_config_dirs", "xdg_data_home", "xdg_config_home"]
        for place in places:
            self.write(f"{place}/vkhone/rules.d/a", f"[{place}]\npasses = none\n")
        for name in ("20.conf", "10.rules", "10.rules~", "30.rules.off", ".hidden", "README"):
            self.write(f"mine/{name}", f"[{name}]\npasses = none\n")
        self.write("last.ini", "[last]\npasses = none\n")
        variables = {
            "XDG_DATA_DIRS": f"{self.folder}/data1:{self.folder}/data2",
            "VK_HONE_RULES": "last.ini:mine:last.ini",
        }
        ours = [*places, "10.rules", "20.conf", "last"]
        names = self.names(variables=variables)
        self.assertEqual(names[:2] + names[-6:], ours)  # /etc comes third, and may hold rules

    def test_examples_are_valid_and_say_where_they_come_from(self):
        examples = sorted((SOURCE / "docs/examples/rules").iterdir())
        self.assertRegex(self.vkhone("rules", "check", *examples).stdout, r"^\d\d rules read, 0 faults")
        for example in examples:
            self.assertRegex(example.read_text(), "# Source: .*\n# Not tried on that hardware")

    def test_the_manual_s_rules_are_valid(self):
        source = "#version 450\nfloat replace_Exp2(float x) { return x; }\nvoid main() {}\n"
        compile_shader(
            self.write("exp2.comp", source), self.folder / "exp2.spv", options=("--keep-uncalled",)
        )
        blocks = re.findall(r"(?s)```ini\n(.*?)```", (SOURCE / "docs/rules.md").read_text())
        self.assertTrue(blocks)
        self.vkhone("rules", "check", self.write("manual.rules", "".join(blocks)))


if __name__ == "__main__":
    main()
