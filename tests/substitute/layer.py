"""Substitutes in rules, and replacements by prefix and from source, under the layer on lavapipe."""

import os

from support.commands import KERNEL, WORKLOAD, CommandTest, main
from support.harness import BUILD, SOURCE, run, tool

DRAW = BUILD / "tests/workarounds/workaround_draw"
HLSL = """RWStructuredBuffer<uint> data : register(u0);
[numthreads(1, 1, 1)] void main() { data[0] = 0x33; }
"""


class Layer(CommandTest):
    def setUp(self):
        super().setUp()
        self.use_driver()
        self.shader = self.kernel("k", "data[0] = data[7] * data[3];")

    def dispatch(self, *options, status=0):
        """The first word, and what was said."""
        done = self.vkhone("run", "-q", *options, "--", WORKLOAD, "dispatch", self.shader, status=status)
        return int(done.stdout.split()[0], 16) if status == 0 else None, done.stderr

    def test_a_rule_and_the_cache(self):
        rules = self.write("rules/fix.rules", "[fix]\nsubstitute = fixes/product.spv\n")
        module = self.write("rules/fixes/product.spv", b"")
        for added in 100, 200:
            # No device has doubles unless the layer asks for them.
            body = f"uint replace_OpIMul(uint a, uint b) {{ return uint(double(a) * double(b)) + {added}; }}"
            source = self.write("product.comp", f"#version 450\n{body}\nvoid main() {{}}\n")
            run(tool("glslangValidator"), "-V", "--keep-uncalled", source, "-o", module)
            os.utime(module, (1, 1))
            self.assertEqual(self.dispatch("--rules", rules), (21 + added, ""))
        self.assertEqual(self.dispatch("--rules", rules, "--passes", "none"), (221, ""))

        rules.write_text("[fix]\nsubstitute = product.glsl\n")
        source = self.write("rules/product.glsl", "uint replace_OpIMul(uint a, uint b) { return a + b; }")
        self.assertEqual(self.dispatch("--rules", rules), (10, ""))
        source.write_text("float replace_OpIMul(float a, float b) { return a; }")
        self.assertIn(
            "replace_OpIMul: it fits nothing", self.vkhone("rules", "check", rules, status=1).stderr
        )

    def test_none_undoes_what_came_before_it(self):
        self.write("sum.glsl", "uint replace_OpIMul(uint a, uint b) { return a + b; }")
        self.write("other.glsl", "float replace_Sin(float x) { return x; }")
        for later, word in ("other.glsl", 10), ("none, other.glsl", 21), ("sum.glsl, none", 21):
            rules = self.write("two.rules", f"[a]\nsubstitute = sum.glsl\n[b]\nsubstitute = {later}\n")
            self.assertEqual(self.dispatch("--rules", rules)[0], word)

    def test_subgroups_only_in_the_stages_that_have_them(self):
        """Lavapipe has no quad operations in a vertex shader."""
        self.write(
            "quad.glsl",
            """#extension GL_KHR_shader_subgroup_quad : require
               bool replace_OpIEqual(int a, int b) { return subgroupQuadBroadcast(a, 0u) == b; }
               uint replace_OpIMul(uint a, uint b) { return subgroupQuadBroadcast(a, 0u) + b; }""",
        )
        rules = self.write("quad.rules", "[quad]\nsubstitute = quad.glsl\n")
        self.assertEqual(self.dispatch("--rules", rules), (10, ""))
        vertex = self.compile("cover.vert", (SOURCE / "tests/workarounds/cover.vert").read_text())
        fragment = self.compile("tint.frag", (SOURCE / "tests/workarounds/cases/tint.frag").read_text())
        said = self.vkhone("run", "--rules", rules, "--", DRAW, vertex, fragment).stderr
        self.assertIn("replace_OpIEqual was not used: it needs the capability GroupNonUniform", said)

    def test_replacements(self):
        name = self.hash_of(self.shader)
        slip = name[:7] + ("0" if name[7] != "0" else "1")
        assembly = run(tool("spirv-dis"), self.kernel("other", "data[0] = 0x44;")).stdout
        sources = {
            "spv": (self.kernel("other", "data[0] = 0x11;").read_bytes(), 0x11),
            "glsl": (f"{KERNEL}void main() {{ data[0] = 0x22; }}".encode("utf-16"), 0x22),
            "hlsl": (HLSL, 0x33),
            "spvasm": (assembly, 0x44),
        }
        for suffix, (contents, word) in sources.items():
            self.write(f"{suffix}/{name[:8]}.{suffix}", contents)
            self.assertEqual(self.dispatch("--replace-dir", suffix), (word, ""))

        self.write(f"broken/{name}.comp", f"{KERNEL}void main() {{ nonsense; }}")
        self.assertRegex(self.dispatch("--replace-dir", "broken", status=1)[1], rf"{name}.comp:4: 'nonsense'")

        self.write(f"slip/{slip}.spv", sources["spv"][0])
        warning = f"{slip}.spv replaced no shader; the nearest hash is {name}"
        self.write(f"slip/{name}.comp.txt", KERNEL)
        said = self.dispatch("--replace-dir", "slip")[1]
        self.assertIn(warning, said)
        self.assertIn(f"{name}.comp.txt replaced no shader", said)
        self.write(f"slip/{name}.comp", KERNEL)
        alone = {"ENABLE_VKHONE": 1, "XDG_DATA_DIRS": BUILD / "share", "VK_HONE_REPLACE_DIR": "slip"}
        said = self.run_program(WORKLOAD, "dispatch", self.shader, variables=alone).stderr
        self.assertIn(warning, said)
        self.assertIn("it is source text", said)


if __name__ == "__main__":
    main()
