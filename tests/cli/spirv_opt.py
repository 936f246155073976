"""`vkhone opt` in place of spirv-opt."""

import lzma
import re
import struct

from support.commands import CommandTest, main
from support.harness import SOURCE, run, tool
from support.spirv import compile_shader, disassemble, validate

DECLARATIONS = """
layout(binding = 7) uniform sampler2D unused;
uint twice(uint x) { return 2 * x; }
"""
VALUES = {
    "-Oconfig": ["-Oconfig=/dev/null"],
    "--max-id-bound": ["--max-id-bound=4194303"],
    "--target-env": ["--target-env=vulkan1.3"],
    **{
        f"--loop-{x}": [f"--loop-{x}", "4"]
        for x in ("fission", "fusion", "unroll-partial", "peeling-threshold")
    },
}
USE_BEFORE_DEFINITION = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%unknown = OpUndef %bool
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
OpSelectionMerge %merge None
OpBranchConditional %unknown %arm %merge
%arm = OpLabel
%inner = OpLogicalNot %bool %unknown
OpBranch %merge
%merge = OpLabel
%outer = OpLogicalNot %bool OPERAND
OpReturn
OpFunctionEnd
"""


def manual():
    return (SOURCE / "docs/commands.md").read_text()


class SpirvOpt(CommandTest):
    def setUp(self):
        super().setUp()
        self.module = self.kernel("a", "data[0] = twice(data[1]);", DECLARATIONS)
        self.output = self.folder / "out.spv"

    def opt(self, *options, module=None, status=0):
        self.output.unlink(missing_ok=True)
        return self.vkhone("opt", *options, module or self.module, "-o", self.output, status=status)

    def optimized(self, *options, module=None):
        self.opt(*options, module=module)
        return self.output.read_bytes()

    def text(self, *options, module=None):
        self.opt(*options, module=module)
        validate(self.output)
        return "\n".join(disassemble(self.output))

    def test_every_flag_is_taken_or_refused_by_name(self):
        flags = set(re.findall(r"(?m)^ {2}(--?[A-Za-z][-\w]*)", run(tool("spirv-opt"), "--help").stdout))
        self.assertGreater(len(flags), 70)
        for flag in sorted(flags - {"-h", "--version"}):
            with self.subTest(flag):
                done = self.opt(*VALUES.get(flag, [flag]), status=None)
                if done.returncode == 0:
                    self.assertEqual(done.stderr, "")
                    self.assertTrue(self.output.exists())
                    self.assertRegex(manual(), f"`{flag}[` =]", "the manual must say what it does")
                else:
                    self.assertEqual(done.returncode, 2)
                    self.assertIn(f"does not support spirv-opt's {flag}: ", done.stderr)
                    self.assertFalse(self.output.exists())

    def test_the_manual_s_table_of_flags_is_true(self):
        rows = re.findall(r"(?m)^\| (`--.*) \| `([-a-z,]+)` \|$", manual())
        self.assertGreater(len(rows), 10)
        for flags, passes in rows:
            expected = self.optimized("--passes", passes)
            for flag in re.findall("`(.*?)`", flags):
                self.assertEqual(self.optimized(flag), expected, flag)

    def test_a_flag_without_its_number(self):
        self.assertIn("--loop-fusion needs a whole number", self.opt("--loop-fusion", status=2).stderr)

    def test_a_file_of_flags_as_editors_save_it(self):
        text = "# inline only\n\n--loop-fusion\t8 --inline-entry-points-exhaustive # not --ccp\n--strip-debug"
        expected = self.optimized("--passes", "inline,strip-debug,dce")
        for encoding, line_end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
            self.write("flags", text.replace("\n", line_end).encode(encoding))
            self.assertEqual(self.optimized("-Oconfig=flags", "--cfg-cleanup"), expected, encoding)
        self.assertEqual(self.optimized(f"-Oconfig={self.write('empty', '')}"), self.module.read_bytes())

    def test_a_bad_file_of_flags(self):
        self.assertIn("cannot read -Oconfig=absent", self.opt("-Oconfig=absent", status=2).stderr)
        for text, complaint in (("-Oconfig=flags", "another"), ("-O --legalize-hlsl", "does not support")):
            self.write("flags", text)
            self.assertIn(complaint, self.opt("-Oconfig=flags", status=2).stderr)

    def test_preserved_bindings_stay(self):
        remove = "--passes=default,remove-unused-resources"
        self.assertNotIn("Binding 7", self.text(remove, "--preserve-interface"))
        self.assertIn("Binding 7", self.text("--preserve-bindings", remove))

    def test_the_id_bound(self):
        (bound,) = struct.unpack_from("<I", self.optimized(), 12)
        self.opt(f"--max-id-bound={bound}")
        self.assertIn("above --max-id-bound", self.opt(f"--max-id-bound={bound - 1}", status=1).stderr)
        self.assertFalse(self.output.exists())
        code = self.module.read_bytes()
        too_wide = self.write("wide.spv", code[:12] + struct.pack("<I", 5000000) + code[16:])
        self.opt("--max-id-bound=4194303", module=too_wide, status=1)

    def test_validation_changes_nothing_in_a_good_module(self):
        passes = "--passes=default,precise-all,trim-capabilities,canonicalize-ids"
        self.assertEqual(self.optimized(passes, "--validate-after-all"), self.optimized(passes))

    def test_validation_finds_faults(self):
        for operand, status in (("%unknown", 0), ("%undefined", 1), ("%inner", 1)):
            source = self.write("flow.spvasm", USE_BEFORE_DEFINITION.replace("OPERAND", operand))
            module = compile_shader(source, self.folder / "flow.spv")
            self.opt("--passes=none", module=module)
            done = self.opt("--passes=none", "--validate-after-all", module=module, status=status)
            self.assertEqual("the input is not valid" in done.stderr, status == 1, operand)
            self.assertEqual(self.output.exists(), status == 0)

    def test_canonical_ids_depend_on_content_alone(self):
        text = self.text("--canonicalize-ids")
        canonical = self.write("canonical.spv", self.output.read_bytes())
        self.assertEqual(self.text("--canonicalize-ids", module=canonical), text)
        renumbered = compile_shader(self.write("b.spvasm", text), self.folder / "b.spv", "vulkan1.0")
        self.assertEqual(self.text("--canonicalize-ids", module=renumbered), text)

    def test_canonical_ids_keep_an_edit_small(self):
        steps = "".join(
            f"if (data[{i}] > {i * i}u) data[{i + 1}] ^= data[{2 * i}] * {i + 99}u;" for i in range(40)
        )
        edits = ("", "data[3] = uint(sin(float(data[5])));", "data[1] <<= bitCount(data[2]);")
        modules = [self.kernel(f"k{i}", edit + steps) for i, edit in enumerate(edits)]
        first, *others = (set(self.text("--canonicalize-ids", module=m).splitlines()) for m in modules)
        for other in others:
            self.assertLess(len(first - other), len(first) / 10)
        canonical = b"".join(self.optimized("--canonicalize-ids", module=m) for m in modules)
        plain = b"".join(m.read_bytes() for m in modules)
        self.assertLess(len(lzma.compress(canonical)), len(lzma.compress(plain)))


if __name__ == "__main__":
    main()
