"""`vkhone opt`: its files, its report, bad input, and the flags that it takes from spirv-opt."""

import gzip
import json
import os
import pty
import struct
import subprocess

from support.commands import CommandTest, main
from support.harness import VKHONE, shader_records
from support.spirv import disassemble, validate

OP_FUNCTION = 54
DECLARATIONS = """
layout(constant_id = 1) const int offset = 1;
layout(constant_id = 2) const float scale = 1;
uint twice(uint x) { return 2 * x; }
"""


class Opt(CommandTest):
    def setUp(self):
        super().setUp()
        self.module = self.kernel("a", "data[0] = twice(data[1]) + uint(offset * scale);", DECLARATIONS)
        self.code = self.module.read_bytes()

    def optimized(self, *options):
        self.vkhone("opt", self.module, "-o", "out.spv", *options)
        return (self.folder / "out.spv").read_bytes()

    def text(self, *options):
        self.optimized(*options)
        validate(self.folder / "out.spv")
        return "\n".join(disassemble(self.folder / "out.spv"))

    def test_report(self):
        output = self.optimized("--report", "report")
        self.optimized("--report", "report")
        record, _ = shader_records(self.folder / "report")
        expected = {"result": "optimized", "cache": "off", "rules": [], "file": str(self.module)}
        expected |= {"bytes_in": len(self.code), "bytes_out": len(output)}
        self.assertEqual({key: record[key] for key in expected}, expected)
        self.assertGreater(record["microseconds"], 0)
        self.assertGreater(record["rewrites"]["inline"], 0)
        self.assertNotIn(0, record["rewrites"].values())

    def test_a_list_that_starts_with_a_removal_gets_a_hint(self):
        done = self.vkhone("opt", self.module, "-o", "out.spv", "--passes", "-unroll")
        self.assertIn("try 'default,-unroll'", done.stderr)
        self.assertEqual(
            self.vkhone("opt", self.module, "-o", "out.spv", "-O", "--passes=-unroll").stderr, ""
        )

    def test_every_way_to_write_an_option(self):
        expected = self.optimized("--passes", "size")
        self.write("a.spv", self.code)
        self.write("-a.spv", self.code)
        forms = ("-Os a.spv -o x", "a.spv -ox -Os", "-o=x --skip-validation a.spv --passes=size")
        for form in (*forms, "--output=x -Os -- -a.spv", "a.spv --loop-fusion 2 -Os --output x --"):
            with self.subTest(form):
                self.vkhone("opt", *form.split(), variables={"POSIXLY_CORRECT": "1"})
                self.assertEqual((self.folder / "x").read_bytes(), expected)
                (self.folder / "x").unlink()

    def test_the_ir_is_printed_and_the_output_stays(self):
        other = self.write("other.spv", self.code)
        alone = self.vkhone("opt", other, "-o", "x", "--print-ir")
        self.assertEqual((alone.stdout, (self.folder / "x").read_bytes()), ("", self.optimized()))
        self.assertIn("FunctionCall", alone.stderr)
        both = self.vkhone("opt", self.module, other, "--out-dir", "d", "-j2", "--print-ir").stderr
        self.assertEqual(
            both, "".join(f"vkhone: the IR of {path}:\n{alone.stderr}" for path in (self.module, other))
        )

    def test_streams_links_and_writing_in_place(self):
        expected = self.optimized()
        self.assertEqual(
            self.vkhone("opt", "-", "-o", "-", input=self.code, text=False, errors=None).stdout, expected
        )
        (self.folder / "link").symlink_to(self.module)
        self.module.chmod(0o600)
        self.vkhone("opt", self.module, "-o", "link")
        self.assertEqual((self.module.read_bytes(), self.module.stat().st_mode & 0o777), (expected, 0o600))

    def test_a_new_file_gets_the_usual_permissions(self):
        self.vkhone("opt", self.module, "-o", "new.spv")
        self.assertEqual((self.folder / "new.spv").stat().st_mode, self.write("usual", "").stat().st_mode)

    def test_many_files_go_on_past_a_bad_one(self):
        inputs = [self.write(f"in/{i}.spv", self.code) for i in range(40)]
        inputs.insert(5, self.write("in/bad.spv", self.code[:-4] + bytes(4)))
        self.vkhone("opt", *inputs, "--out-dir", "new/out", "-j3", "--report=report", status=1)
        outputs = {path.name: path.read_bytes() for path in (self.folder / "new/out").iterdir()}
        self.assertEqual(outputs, dict.fromkeys((f"{i}.spv" for i in range(40)), self.optimized()))
        self.assertEqual(len(shader_records(self.folder / "report")), 41)

    def test_malformed_input_is_named_and_leaves_the_output(self):
        last_word = len(self.code) // 4 - 1
        complaints = {
            self.code[:-4] + bytes(4): f"word {last_word}: .* length of 0",
            self.code[:-1]: "middle of a word",
            b"": "empty",
            (self.folder / "a.comp").read_bytes(): "GLSL",
            "\n".join(disassemble(self.module)).encode(): "assembly",
            b"float4 main() : SV_Target { return 0; }": "HLSL",
            gzip.compress(self.code): "compressed",
        }
        output = self.write("out.spv", "precious")
        for contents, complaint in complaints.items():
            done = self.vkhone("opt", self.write("bad.spv", contents), "-o", output, status=1)
            self.assertRegex(done.stderr, rf"bad\.spv: .*{complaint}")
            self.assertEqual(output.read_text(), "precious")

    def test_a_module_that_was_cut_off_is_malformed_under_any_passes(self):
        function_end = self.code[-4:]
        first_function = self.code.index(struct.pack("<I", 5 << 16 | OP_FUNCTION))
        for contents in (self.code[:20], self.code[:first_function], self.code.removesuffix(function_end)):
            for passes in ("none", "zero-variables", "default"):
                with self.subTest(size=len(contents), passes=passes):
                    self.vkhone(
                        "opt", self.write("cut.spv", contents), "-o", "x", "--passes", passes, status=1
                    )
                    self.assertFalse((self.folder / "x").exists())

    def test_the_longest_file_name(self):
        for _ in ("created", "replaced"):
            self.vkhone("opt", self.module, "-o", "n" * 255)
        self.assertEqual((self.folder / ("n" * 255)).read_bytes(), self.optimized())

    def test_a_terminal_sees_progress(self):
        inputs = [self.write(f"in/{i}.spv", self.code) for i in range(3)]
        screen, terminal = pty.openpty()
        subprocess.run([VKHONE, "opt", *inputs, "--out-dir", self.folder], stderr=terminal, check=True)
        shown = os.read(screen, 4096).decode()
        os.close(screen)
        os.close(terminal)
        self.assertRegex(shown, r"optimizing \d of 3.*\r\033\[K$")

    def test_messages_cannot_steer_a_terminal(self):
        done = self.vkhone("opt", "\x1b[2J \x9b2J \u202e \xe9", "-o", "x", status=1)
        self.assertIn("cannot read ?[2J ?2J ? \xe9:", done.stderr)

    def test_files_that_cannot_be_used(self):
        self.assertIn("cannot read absent", self.vkhone("opt", "absent", "-o", "x", status=1).stderr)
        self.assertIn("cannot write no/x", self.vkhone("opt", self.module, "-o", "no/x", status=1).stderr)
        self.assertIn("No space", self.vkhone("opt", self.module, "-o", "/dev/full", status=1).stderr)

    def test_an_unknown_module_is_copied_with_a_warning(self):
        future = self.write("future.spv", self.code[:4] + struct.pack("<I", 0x10900) + self.code[8:])
        done = self.vkhone("opt", future, "-o", "out.spv", "--report", "-")
        self.assertRegex(done.stderr, r"warning: .*future\.spv: left unchanged: SPIR-V 1\.9")
        self.assertEqual((self.folder / "out.spv").read_bytes(), future.read_bytes())
        self.assertEqual(json.loads(done.stdout)["result"], "skipped")

    def test_specialization(self):
        self.assertIn("OpSpecConstant", self.text())
        self.assertNotIn("OpSpecConstant", self.text("--specialize"))
        self.assertRegex(
            self.text("--spec", "1=9", "--spec", "1=-50", "--spec", "2=-2.5"), r"OpConstant \S+ 125\b"
        )
        arguments = ("opt", self.module, "-o", "out.spv", "--spec")
        self.assertIn("signed 32-bit integer", self.vkhone(*arguments, "1=0.5", status=2).stderr)
        self.assertIn("has the id 9", self.vkhone(*arguments, "9=1").stderr)

    def test_flags_of_spirv_opt(self):
        self.assertEqual(
            self.optimized("-O", "--preserve-bindings", "--target-env=vulkan1.0"), self.optimized()
        )
        self.assertEqual(self.optimized("-Os", "--target-env", "spv1.3"), self.optimized("--passes", "size"))
        self.assertEqual(self.vkhone("opt", "--version").stdout, self.vkhone("--version").stdout)
        stripped = self.text("--strip-debug")
        self.assertNotIn("OpName", stripped)
        self.assertIn("OpFunctionCall", stripped)
        self.assertNotIn("OpFunctionCall", self.text("--merge-return", "--inline-entry-points-exhaustive"))
        newer = self.write("newer.spv", self.code[:4] + struct.pack("<I", 0x10300) + self.code[8:])
        self.assertIn(
            "too new", self.vkhone("opt", newer, "-o", "x", "--target-env=vulkan1.0", status=1).stderr
        )


if __name__ == "__main__":
    main()
