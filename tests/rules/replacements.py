"""Which replacements fit a shader, and what is said of those that do not."""

import sys

from support.commands import CommandTest, main
from support.harness import run

FITS = sys.argv.pop(1)

FRAGMENT = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) in Extra { float fade; } extra;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 0) uniform sampler2D images[2];
layout(set = 1, binding = 3) uniform Light { vec4 tint; } light;
layout(push_constant) uniform Push { float gain; } push;
layout(constant_id = 4) const int level = 1;
void main() { colour = vec4(uv.x * extra.fade * push.gain * level) * light.tint; images[1]; }
"""

# What is changed in the replacement, and what is then said.
CHANGES = {
    ("uv.x *", "sin(uv.y) +"): "fits",
    ("extra.fade *", ""): "fits",
    ("layout(set = 0, binding = 0) uniform sampler2D", "const int ", "[2]", "[2] = {0, 0}"): "fits",
    ("void main() {", "layout(location = 1) out float more;\nvoid main() { more = 1;"): "fits",
    (
        "vec2 uv",
        "vec3 uv",
    ): "the input at location 0 of the fragment entry point 'main' is float32x3, but float32x2",
    ("location = 1", "location = 2"): "it adds the input at location 2",
    ("float fade;", "float fade, more;"): "is struct { float32; float32; }, but struct { float32; }",
    ("location = 0) out", "location = 1) out"): "it lacks the output at location 0",
    ("binding = 3", "binding = 4"): "it adds the descriptor at set 1, binding 4",
    ("uniform Light", "buffer Light"): "binding 3 is storage buffer, but uniform buffer",
    ("vec4 tint;", "vec4 tint, more[2];"): "binding 3 takes 48 bytes, but 16",
    ("sampler2D", "samplerCube"): "is sampled Cube image of float32 with sampler, but sampled 2D image",
    ("images[2]", "images[3]"): "more elements than the original's 2",
    ("float gain;", "float more, gain;"): "the push constant block takes 8 bytes, but 4",
    ("int level", "float level"): "specialization constant 4 is float32, but int32",
}


class Replacements(CommandTest):
    def test_changes_to_a_fragment_shader(self):
        original = self.compile("original.frag", FRAGMENT)
        for change, verdict in CHANGES.items():
            with self.subTest(change):
                source = FRAGMENT
                for old, new in zip(change[::2], change[1::2], strict=True):
                    self.assertIn(old, source)
                    source = source.replace(old, new)
                self.assertIn(verdict, run(FITS, original, self.compile("changed.frag", source)).stdout)

    def test_entry_points(self):
        kernel = self.kernel("kernel", "data[0] = 1;")
        wider = self.compile("wider.comp", "#version 450\nlayout(local_size_x = 2) in;\nvoid main() {}\n")
        verdicts = {
            self.compile("other.frag", FRAGMENT): "it lacks the compute entry point 'main'",
            self.write("renamed.spv", kernel.read_bytes().replace(b"main", b"mane")): "it lacks the compute",
            wider: "the workgroup size of the compute entry point 'main' is 2x1x1, but 1x1x1",
            self.write("cut.spv", kernel.read_bytes()[:-6]): "it cannot be read: word",
        }
        for replacement, verdict in verdicts.items():
            self.assertIn(verdict, run(FITS, kernel, replacement).stdout)


if __name__ == "__main__":
    main()
