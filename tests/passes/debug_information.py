"""What a debugger reads from an optimized module that was compiled with glslang's -gVS."""

import re
import unittest

from support.harness import NEW_TOOLS, scratch, skip
from support.spirv import compile_shader, disassemble, optimize, validate

HEAD = "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer Data { int data[]; };\n"


class Debugger:
    """Goes through the code once. The first line of `body` is line 4."""

    def __init__(self, body, rounds=1, edit=None):
        with scratch() as folder:
            (folder / "secret.comp").write_text(HEAD + body)
            module = compile_shader(folder / "secret.comp", folder / "given.spv", options=["-V", "-gVS"])
            if edit:
                (folder / "edited.spvasm").write_text(edit("\n".join(disassemble(module))))
                module = compile_shader(folder / "edited.spvasm", folder / "edited.spv")
            for index in range(rounds):
                module = optimize(module, folder / f"{index}.spv")
            validate(module)
            lines = disassemble(module)
            self.stripped = optimize(module, folder / "bare.spv", "--passes", "strip-debug").read_bytes()
        self.definitions = {
            line.split()[0]: line.split()[2:] for line in lines if re.match(r"%\d+ = Op", line)
        }
        self.places = {}  # for each opcode, "function:line" from the innermost call outwards
        self.values = {}  # for each variable, what it is said to hold, in order
        self.declared = []
        scope, line = None, 0
        for words in (text.split()[2:] for text in lines if re.match(r"%\d+ = Op", text)):
            kind, operands = (words[3], words[4:]) if words[0] == "OpExtInst" else (words[0], words[1:])
            if kind == "DebugScope":
                scope = operands
            elif kind == "DebugLine":
                line = self.value(operands[1])
            elif kind == "DebugValue":
                name = self.name(operands[0]) + "".join(f"[{self.value(i)}]" for i in operands[3:])
                self.values.setdefault(name, []).append(self.value(operands[1]))
            elif kind == "DebugDeclare":
                self.declared.append(self.name(operands[0]))
            elif scope:
                self.places.setdefault(kind, []).append(self.place(line, *scope))

    def value(self, identifier):
        opcode, *operands = self.definitions[identifier]
        return int(operands[1]) if opcode == "OpConstant" else opcode

    def name(self, identifier):
        kind, *operands = self.definitions[identifier][3:]
        return (
            self.name(operands[3])
            if kind == "DebugLexicalBlock"
            else self.definitions[operands[0]][1].strip('"')
        )

    def place(self, line, scope, call=None):
        here = f"{self.name(scope)}:{line}"
        if not call:
            return here
        call_line, *outer = self.definitions[call][4:]
        return f"{here} {self.place(self.value(call_line), *outer)}"


NESTED_CALLS = """int inner(int x) { return x * data[1]; }
int outer(int x) {
    return inner(x) - 3; }
void main() {
    data[2] = outer(data[0]);
    data[3] = inner(data[4]); }"""


def declare_by_dereference(text):
    """Says each DebugDeclare as a DebugValue of the address, as DXC does for the parts of a variable."""
    zero = re.search(r"(%\d+) = OpConstant %\d+ 0$", text, re.M)[1]
    text = re.sub(
        r"(%\d+) (= OpExtInst %\d+ %\d+) DebugExpression",
        rf"%deref \2 DebugOperation {zero}\n\1 \2 DebugExpression %deref",
        text,
    )
    return text.replace("DebugDeclare", "DebugValue")


class DebugInformation(unittest.TestCase):
    def test_inlined_code_names_each_call_that_led_to_it(self):
        for rounds in 1, 2:
            places = Debugger(NESTED_CALLS, rounds).places
            self.assertEqual(places["OpIMul"], ["inner:4 outer:6 main:8", "inner:4 main:9"])
            self.assertEqual(places["OpISub"], ["outer:6 main:8"])

    def test_a_promoted_variable_follows_its_stores(self):
        values = Debugger("void main() { int x = 7; data[1] = x; x = data[0] * x; data[2] = x; }").values
        self.assertEqual(values["x"], ["OpUndef", 7, "OpIMul"])

    def test_each_part_of_a_struct_has_its_own_value(self):
        values = Debugger("""struct S { int a; int b[2]; };
            void main() { S s; s.a = 5; s.b[1] = data[0]; data[1] = s.a + s.b[1]; }""").values
        self.assertEqual((values["s[0]"], values["s[1][1]"]), ([5], ["OpLoad"]))

    def test_an_arm_that_became_a_select_leaves_no_false_value(self):
        values = Debugger("void main() { int x = 1; if (data[0] > 0) x = 2; data[1] = x; }").values
        self.assertEqual((values["x"][-1], 2 in values["x"]), ("OpSelect", False))

    def test_a_value_that_was_removed_reads_as_undefined(self):
        values = Debugger("void main() { int x = 1; data[1] = x; if (data[0] > 0) x = 2; }").values
        self.assertEqual(values["x"], ["OpUndef", 1, "OpUndef"])

    def test_an_arm_without_a_block_leaves_no_false_value(self):
        for choice in (
            "if (data[0] > 0) x = 2; else data[2] = 3;",
            "switch (data[0]) { case 4: x = 2; break; case 5: data[2] = 3; break; default: data[3] = 3; }",
            "for (;;) { if (data[0] > 0) { x = 2; break; } data[0]++; }",
        ):
            values = Debugger(f"void main() {{ int x = 1; data[1] = x; {choice} data[4] = 0; }}").values
            self.assertIn(values["x"][-1], ("OpUndef", 2), choice)

    def test_a_vector_after_its_last_read_gets_no_stale_component(self):
        values = Debugger("""void main() { ivec2 v = ivec2(1, 2); data[1] = v.x;
            if (data[0] > 0) { v.x = 5; data[2] = 3; }
            v.y = 7; }""").values
        self.assertEqual(values["v"][-1], "OpUndef")

    def test_an_unrolled_counter_counts(self):
        values = Debugger("""void main() { int a[3];
            for (int i = 0; i < 3; i++) a[i] = data[i] * data[i];
            data[0] = a[0] + a[1] + a[2]; }""").values
        self.assertEqual(list(dict.fromkeys(v for v in values["i"] if v != "OpUndef")), [0, 1, 2, 3])

    def test_a_variable_in_memory_stays_declared(self):
        debugger = Debugger("void main() { int a[99]; a[data[0]] = 1; data[1] = a[data[2]]; }")
        self.assertEqual(debugger.declared, ["a"])

    def test_a_dereferenced_address_declares_its_variable(self):
        body = "void main() { int x = 7; int a[99]; a[data[0]] = x; data[1] = a[data[2]]; }"
        debugger = Debugger(body, edit=declare_by_dereference)
        self.assertEqual((debugger.values, debugger.declared), ({"x": ["OpUndef", 7]}, ["a"]))

    def test_strip_debug_leaves_no_text(self):
        words = re.findall(rb"[a-zA-Z][\w.]{3,}", Debugger(NESTED_CALLS).stripped)
        self.assertEqual(set(words) - {b"GLSL.std.450"}, {b"main"})


if __name__ == "__main__":
    if not NEW_TOOLS:
        skip("Debian 12's glslang writes too little debug information, and VKHONE_NEW_TOOLS is not set")
    unittest.main()
