"""`vkhone diff` and `vkhone dis` as their users see them."""

import os
import pty
import re
import struct
import subprocess
import unicodedata
import unittest
from pathlib import Path
from random import Random

from assembly import assemble, changed_lines, parse, rearranged, unparse

from support.harness import VKHONE, environment, run, scratch
from support.spirv import compile_shader

SPARE_BYTES = 6 << 20
BYTES_PER_BYTE = 96

SHADER = """#version 450
layout(location = 0) in float level;
layout(location = 0) out float colour;
layout(binding = 0) uniform Tuning { float gain; float floor_level; };
float dim(float x) { if (x < floor_level) x = -x; return x * gain; }
float lift(float x) { float y = sqrt(x); return y + gain; }
void main() { colour = dim(level) / lift(level); }
"""

MODULE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
{annotations}
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%one = OpConstant %int 1
%yes = OpConstantTrue %bool
%ptr = OpTypePointer Private %int
{declarations}
%main = OpFunction %void None %fn
%entry = OpLabel
{code}
OpReturn
OpFunctionEnd
{functions}
"""


def raw_string(data):
    data += bytes(4 - len(data) % 4)
    return " ".join(f"!{word}" for (word,) in struct.iter_unpack("<I", data))


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(scratch())
        self.count = 0

    def path(self, suffix=".spv"):
        self.count += 1
        return self.folder / f"{self.count}{suffix}"

    def shader(self, old="", new=""):
        source = self.path(".frag")
        source.write_text(SHADER.replace(old, new))
        return compile_shader(source, self.path())

    def module(self, **parts):
        empty = dict.fromkeys(("annotations", "declarations", "code", "functions"), "")
        return assemble(MODULE.format(**empty | parts).replace(";", "\n"), self.path())


class Matching(Case):
    def assert_order_is_no_change(self, module):
        lines = parse(run(VKHONE, "dis", module).stdout)
        for seed in range(5):
            self.assertFalse(
                changed_lines(module, assemble(unparse(rearranged(lines, Random(seed))), self.path()))
            )

    def test_a_changed_instruction_does_not_drag_its_users_along(self):
        removed, added = changed_lines(self.shader(), self.shader("x * gain", "x + gain"))
        self.assertEqual(removed[1:].replace("OpFMul", "OpFAdd"), added[1:])

    def test_a_changed_constant_shows_where_it_is_used(self):
        changes = changed_lines(self.shader("y + gain", "y + 1.5"), self.shader("y + gain", "y + -2.0"))
        self.assertEqual([line.split()[-1] for line in changes], ["1.5", "-2", "%float_1_5", "%float_n2"])

    def test_a_new_name_is_one_change(self):
        changes = changed_lines(self.shader(), self.shader("colour", "shade"))
        self.assertEqual(changes, ['-OpName %shade "colour"', '+OpName %shade "shade"'])

    def test_stripping_removes_only_names(self):
        lines = parse(run(VKHONE, "dis", self.shader()).stdout)
        stripped = rearranged([line for line in lines if "Name" not in line[0]], Random(0))
        changes = changed_lines(self.shader(), assemble(unparse(stripped), self.path(), "1.5"))
        self.assertEqual({line.split()[0] for line in changes}, {"-OpName", "-OpMemberName"})

    def test_the_order_of_blocks_is_no_change_but_that_of_targets_is(self):
        arms = ["%a = OpLabel; %x = OpNot %int %one; OpBranch %end", "%b = OpLabel; OpKill"]
        code = "OpSelectionMerge %end None; OpBranchConditional %yes {}; {}; {}; %end = OpLabel"
        old = self.module(code=code.format("%a %b", *arms))
        self.assertFalse(changed_lines(old, self.module(code=code.format("%a %b", *reversed(arms)))))
        self.assertTrue(changed_lines(old, self.module(code=code.format("%b %a", *arms))))

    def test_wrapping_an_entry_point_leaves_its_code_alone(self):
        code = "%x = OpNot %int %one; %y = OpNot %int %x"
        inner = f"%inner = OpFunction %void None %fn; %l = OpLabel; {code}; OpReturn; OpFunctionEnd"
        wrapped = self.module(code="%r = OpFunctionCall %void %inner", functions=inner)
        changes = changed_lines(self.module(code=code), wrapped)
        self.assertEqual([line.split()[0] for line in changes if line[0] == "-"], ["-OpEntryPoint"])

    def test_twins_are_told_apart_by_their_use(self):
        declarations = "%a = OpVariable %ptr Private; %b = OpVariable %ptr Private"
        code = "%x = OpLoad %int %{0}; OpStore %{0} %one; %y = OpLoad %int %{0}; OpStore %{1} %{2}"
        old, renamed, other_variable, other_load = (
            self.module(declarations=declarations, code=code.format(*ids))
            for ids in ("abx", "bax", "aax", "aby")
        )
        self.assertFalse(changed_lines(old, renamed))
        self.assertEqual(len(changed_lines(old, other_variable)), 2)
        self.assertEqual(len(changed_lines(old, other_load)), 2)

    def test_unused_twins_are_paired_consistently(self):
        declarations = """%s# = OpTypeStruct %int; %t# = OpTypeStruct %s#; %u# = OpTypeArray %s# %one
            %p# = OpTypePointer Private %t#; %v# = OpVariable %p# Private; %w# = OpVariable %p# Private"""
        function = """%f# = OpFunction %void None %fn; %l# = OpLabel; OpCopyMemory %v# %w#; OpReturn
            OpFunctionEnd"""
        for functions in "", function:
            old = self.module(
                declarations=";".join(declarations.replace("#", str(i)) for i in range(20)),
                functions=";".join(functions.replace("#", str(i)) for i in range(20)),
            )
            self.assert_order_is_no_change(old)

    def test_unused_chains_are_told_apart_by_their_length(self):
        lengths = [*range(20, 30), 25, 25]
        links = [(f"{k}_{i}", f"{k}_{i - 1}" if i else "") for k, n in enumerate(lengths) for i in range(n)]
        function = "%f{0} = OpFunction %void None %fn; %l{0} = OpLabel; %c{0} = OpFunctionCall %void {1}"
        old = self.module(
            declarations=";".join(f"%s{a} = OpTypeStruct {f'%s{b}' if b else '%int'}" for a, b in links),
            functions=";".join(
                function.format(a, f"%f{b}" if b else "%main") + "; OpReturn; OpFunctionEnd" for a, b in links
            ),
        )
        self.assert_order_is_no_change(old)

    def test_a_branch_that_moves_between_functions_is_all_that_shows(self):
        branch, between = "if (x < floor_level) x = -x;", " return x * gain; }\nfloat lift(float x) { "
        changes = changed_lines(self.shader(), self.shader(branch + between, between + branch))
        removed, added = (
            [re.search(r"Op\w+", line)[0] for line in changes if line[0] == mark] for mark in "-+"
        )
        self.assertCountEqual(removed, added)
        self.assertEqual((len(removed), removed.count("OpBranchConditional")), (12, 1))

    def test_the_version_and_the_order_of_source_text_count(self):
        text = 'OpSource GLSL 450; OpSourceContinued "{}"; OpSourceContinued "{}"'
        old = self.module(annotations=text.format("a", "b"))
        self.assertTrue(changed_lines(old, self.module(annotations=text.format("b", "a"))))
        newer = assemble(run(VKHONE, "dis", old).stdout, self.path(), "1.4")
        self.assertEqual(changed_lines(old, newer), ["-; Version: 1.3", "+; Version: 1.4"])

    def test_scattered_edits_in_a_long_function_stay_small(self):
        def chain(edited_every):
            steps = [f"%v{i + 1} = OpIAdd %int %v{i} %one" for i in range(20000)]
            steps[::edited_every] = [step.replace("IAdd", "ISub") for step in steps[::edited_every]]
            return self.module(code=";".join(["%v0 = OpNot %int %one", *steps]))

        self.assertEqual(len(changed_lines(chain(20000), chain(50))), 2 * 399)


class Output(Case):
    def test_hunks_name_their_function_and_count_their_lines(self):
        old, new = self.shader(), self.shader("if (x < floor_level) x = -x;", "")
        for context in 0, 1, 3:
            text = run(VKHONE, "diff", f"-U{context}", old, new, status=1).stdout
            self.assertTrue(text.startswith(f"--- {old}\n+++ {new}\n"))
            hunks = re.findall(r"^@@ -\d+,(\d+) \+\d+,(\d+) @@ (.*)\n([^@]*)", text, re.MULTILINE)
            self.assertEqual({hunk[2] for hunk in hunks}, {"declarations", "function %dim"})
            for old_count, new_count, _, body in hunks:
                marks = "".join(line[0] for line in body.splitlines())
                self.assertEqual(int(old_count), len(marks.replace("+", "")))
                self.assertEqual(int(new_count), len(marks.replace("-", "")))
            self.assertRegex(marks, f"^ {{{context}}}-+ {{{context}}}$")

    def test_summary(self):
        summary = run(VKHONE, "diff", "--stat", self.shader(), self.shader("x * gain", "x + gain"), status=1)
        self.assertRegex(summary.stdout, r"OpFAdd +1 +2 +0 +1\n OpFMul +1 +0 +1 +0\n")
        self.assertIn("Interface: unchanged", summary.stdout)
        moved = changed_lines(self.shader(), self.shader("0) out", "2) out"), "--stat")
        self.assertEqual(
            moved, ["-%colour: Output %float, Location 0", "+%colour: Output %float, Location 2"]
        )
        _, grown = changed_lines(
            self.shader(), self.shader("floor_level; }", "floor_level; int more; }"), "--stat"
        )
        self.assertRegex(grown, "Uniform %Tuning.*Binding 0.*its type has changed")

    def test_the_workgroup_size_constant_is_interface(self):
        size = (
            "%v3 = OpTypeVector %int 3; %x = OpConstant %int {}; %size = OpConstantComposite %v3 %x %one %one"
        )
        old, new = (
            self.module(annotations="OpDecorate %size BuiltIn WorkgroupSize", declarations=size.format(x))
            for x in (4, 8)
        )
        removed, added = changed_lines(old, new, "--stat")
        self.assertRegex(removed + added, "-%WorkgroupSize: .*%int_4 .*[+]%WorkgroupSize: .*%int_8 ")

    def on_terminal(self, *arguments, **variables):
        reader, writer = pty.openpty()
        subprocess.run(
            [VKHONE, *arguments], stdout=writer, env=environment(TERM="xterm", **variables), check=False
        )
        text = os.read(reader, 4096)
        os.close(reader)
        os.close(writer)
        return text

    def test_colour(self):
        pair = self.shader(), self.shader("x * gain", "x + gain")
        self.assertIn(b"\x1b[31m-", self.on_terminal("diff", *pair, NO_COLOR=""))
        self.assertNotIn(b"\x1b", self.on_terminal("diff", *pair, NO_COLOR="1"))
        self.assertNotIn(b"\x1b", self.on_terminal("diff", "--color=never", *pair, NO_COLOR=""))
        self.assertNotIn("\x1b", run(VKHONE, "diff", *pair, status=1).stdout)
        self.assertIn("\x1b[32m+", run(VKHONE, "diff", "--color=always", *pair, status=1).stdout)

    def test_dump_folder(self):
        dumps = self.folder / "dumps"
        dumps.mkdir()
        self.assertIn("--dump-dir", run(VKHONE, "diff", dumps, status=2).stderr)
        for name in "a" * 32, "b" * 32, "a" * 32 + ".out":
            self.shader().rename(dumps / f"{name}.spv")
        self.assertEqual(run(VKHONE, "diff", dumps).stdout, "")
        variant = self.shader("x * gain", "x + gain").rename(dumps / ("b" * 32 + "-12ab.out.spv"))
        done = run(VKHONE, "diff", dumps, status=1)
        self.assertTrue(done.stdout.startswith(f"--- {dumps}/{'b' * 32}.spv\n+++ {variant}\n"))
        self.assertIn("2 shaders: 1 changed, 1 unchanged", done.stderr)

    def test_trouble(self):
        good, cut, text = self.shader(), self.path(), self.path()
        cut.write_bytes(good.read_bytes()[:-4])
        text.write_text(SHADER)
        opaque = assemble(Path(__file__).with_name("literals.spvasm").read_text(), self.path())
        for bad, complaint in (
            (cut, "OpFunctionEnd"),
            (text, "GLSL"),
            (self.path(), "cannot read"),
            (opaque, "OpenCL"),
        ):
            self.assertIn(complaint, run(VKHONE, "diff", good, bad, status=2).stderr)
        for arguments in [], [good], [good] * 3, ["--color=pink", good, good], ["-U-1", good, good]:
            self.assertIn("--help", run(VKHONE, "diff", *arguments, status=2).stderr)
        self.assertIn("GLSL", run(VKHONE, "dis", text, status=1).stderr)
        self.assertIn("OpReturn", run(VKHONE, "dis", cut).stdout)
        run(VKHONE, "dis", status=2)


@unittest.skipIf(os.environ.get("VKHONE_SANITIZE"), "a sanitizer's own needs are beyond the caps")
class Memory(Case):
    def diff_within(self, size, old, new):
        run("prlimit", f"--data={size}", VKHONE, "diff", old, new, status=1)

    def test_it_follows_the_size_of_the_modules(self):
        for count in 12_500, 50_000:
            steps = ";".join(f"%v{i + 1} = OpIAdd %int %v{i} %one" for i in range(count))
            old, new = (
                self.module(code=f"%v0 = OpNot %int %one; {code}")
                for code in (steps, steps.replace("IAdd", "ISub"))
            )
            self.diff_within(SPARE_BYTES + BYTES_PER_BYTE * old.stat().st_size, old, new)

    def test_it_does_not_follow_the_bound(self):
        old = self.module()
        words = old.read_bytes()
        old.write_bytes(words[:12] + struct.pack("<I", 4_000_000) + words[16:])
        self.diff_within(SPARE_BYTES, old, self.shader())


class Disassembly(Case):
    def assert_round_trip(self, module):
        again = assemble(run(VKHONE, "dis", module).stdout, self.path())
        self.assertEqual(again.read_bytes(), module.read_bytes())

    def test_literals(self):
        self.assert_round_trip(assemble(Path(__file__).with_name("literals.spvasm").read_text(), self.path()))

    def test_floats(self):
        random = Random(0)
        values = [f"%f16 !{bits}" for bits in range(0, 1 << 16, 3)]
        values += [f"%f32 !{random.getrandbits(32)}" for _ in range(5000)]
        values += [f"%f64 !{random.getrandbits(32)} !{random.getrandbits(32)}" for _ in range(5000)]
        types = [f"%f{width} = OpTypeFloat {width}" for width in (16, 32, 64)]
        constants = [f"%c{i} = OpConstant {value}" for i, value in enumerate(values)]
        self.assert_round_trip(self.module(declarations=";".join(types + constants)))

    def test_standard_input_in_the_other_byte_order(self):
        module = self.shader()
        swapped = b"".join(
            struct.pack(">I", word) for (word,) in struct.iter_unpack("<I", module.read_bytes())
        )
        self.assertEqual(
            run(VKHONE, "dis", "-", input=swapped, text=False, errors=None).stdout.decode(),
            run(VKHONE, "dis", module).stdout,
        )

    def test_no_control_character_gets_out(self):
        for name in b"\x1b[2J", b"a\nb", b"\r\x07\x7f", b"\xc2\x9b", b"\x9b\xff", "\u202e".encode():
            words = raw_string(name)
            module = self.module(annotations=f"OpName %main {words}; OpEntryPoint GLCompute %main {words}")
            self.assert_round_trip(module)
            for command in (
                ["dis"],
                ["dis", "--names"],
                ["diff", self.module()],
                ["diff", "--stat", self.module()],
            ):
                text = run(VKHONE, *command, module, status=None, text=False, errors=None).stdout.decode()
                self.assertIn("OpEntryPoint", text)
                self.assertEqual({c for c in text if unicodedata.category(c)[0] == "C"}, {"\n"})
                self.assertNotIn("\nb", text)


unittest.main()
