"""Real drivers compute the same under the layer, and the validation layer below it says nothing new."""

import re
import unittest

from layer.launching import LAYER, LayerTest, shader
from support import drivers
from support.harness import BUILD, NEW_TOOLS, Skip
from support.spirv import disassemble

VALIDATION = "VK_LAYER_KHRONOS_validation"
COMPILE_REQUIRED, MADE, NULL = 1, 1, 0

# The commonest variant comes last, so that a guard has to pass by the others.
FREEZING = "[a]\nfreeze = push+0=8, 0.1+0=2, 0.1+16=1 | push+0=9, 0.2+0=2 | push+0=5, 0.1+0=2\n"


class OnLavapipe(LayerTest):
    def surroundings(self):
        return drivers.lavapipe() | {"XDG_DATA_DIRS": f"{BUILD}/share:/usr/share"}

    def validated(self, *arguments, **variables):
        """Returns the numbers that the application printed, and the names of what validation said."""
        variables |= {"VK_INSTANCE_LAYERS": VALIDATION, "VK_LOADER_DEBUG": "layer", "NODEVICE_SELECT": 1}
        done = self.launch(*arguments, **self.surroundings(), **variables)
        stack = done.stderr.partition("vkCreateDevice layer callstack")[2]
        if VALIDATION not in stack:
            raise Skip("the validation layer is not installed")
        if "DISABLE_VKHONE" not in variables:
            self.assertLess(stack.index("VK_LAYER_HONE"), stack.index(VALIDATION))
        said = set(re.findall(r"(?:VUID|UNASSIGNED|WARNING)-[\w-]+", done.stdout + done.stderr))
        return [int(line) for line in done.stdout.splitlines() if line.isdigit()], said

    def compare(self, *arguments, **variables):
        plain = self.validated(*arguments, **variables, DISABLE_VKHONE=1)
        numbers, said = self.validated(*arguments, **variables)
        self.assertEqual((numbers, said - plain[1]), (plain[0], set()))
        self.assertEqual(set(self.field("result")), {"optimized"})
        return numbers

    def check_path(self, path, stage, before=(), after=(), **variables):
        """`before` and `after` are what the path prints around each result."""
        expected = [*before, 50, *after, *before, 70, *after]
        arguments = (path, shader(f"scale.{stage}"), 5, 7)
        self.assertEqual(self.compare(*arguments, **variables, VK_HONE_DUMP_DIR="dump"), expected)
        self.assertEqual(len(list(self.folder.glob("dump/*-*.out.spv"))), 2)
        self.assertEqual(self.validated(*arguments, **variables)[0], expected)
        self.assertEqual(set(self.field("cache")), {"hit"})

    def test_module(self):
        self.check_path("module", "comp")

    def test_chained(self):
        self.check_path("chained", "comp")

    def test_graphics(self):
        self.check_path("graphics", "vert")

    def test_library(self):
        self.check_path("library", "vert")

    def test_compile_required_is_passed_on(self):
        self.check_path("no-compiling", "comp", before=(COMPILE_REQUIRED, NULL))

    def test_a_batch_goes_on_after_a_failure(self):
        self.check_path("batch", "comp", before=(COMPILE_REQUIRED, MADE, NULL, MADE))

    def test_a_batch_returns_early(self):
        self.check_path("early-return", "comp", before=(COMPILE_REQUIRED, MADE, NULL, NULL))

    def test_an_unknown_struct(self):
        self.check_path("unknown-struct", "comp")
        # Validation may drop the struct from its copy of a chain.
        done = self.launch("unknown-struct", shader("scale.comp"), 5, **self.surroundings())
        self.assertEqual((done.stdout, self.field("result")), ("50\n", ["optimized"] * 2))

    def test_allocation_callbacks(self):
        used, leaked = 1, 0
        self.check_path("callbacks", "comp", after=(used, leaked))

    def test_a_program_that_enables_every_extension(self):
        for way in ({}, {"ENABLE_VKHONE": None, "VK_INSTANCE_LAYERS": LAYER}):
            variables = self.surroundings() | way
            self.launch("-e", "module", shader("plain.comp"), **variables)
            self.assertEqual(self.field("result"), ["optimized"])

    def frozen(self, *arguments, **variables):
        (self.folder / "a.rules").write_text(FREEZING)
        result = self.validated(*arguments, **variables, VK_HONE_RULES="a.rules", VK_HONE_DUMP_DIR="dump")
        self.assertEqual(
            {(r["result"], *r["rules"], *r.get("warnings", [])) for r in self.records()}, {("optimized", "a")}
        )
        (module,) = self.folder.glob("dump/*.out.spv")
        self.assertTrue(
            any(re.search(r"OpConstant .* 10$", line) for line in disassemble(module)), "5 * 2 is not folded"
        )
        return result

    def test_frozen_values_that_match_and_miss(self):
        self.assertEqual(self.frozen("uniforms", shader("optional.comp"), 5, 4, 9), ([10, 8, 20], set()))

    def test_features_for_workarounds(self):
        for version in ([], ["-1"]):
            passes = "discard-to-demote,force-nonuniform"
            self.compare(*version, "module", shader("needs-features.frag"), VK_HONE_PASSES=passes)
            self.assertNotIn("demote", str(self.records()[0].get("warnings")))
            self.check_driver()

    def test_float_modes_are_checked_against_the_device(self):
        """Lavapipe rounds to even, and cannot flush 64-bit denormals."""
        passes = "float-controls=RoundingModeRTE32+SignedZeroInfNanPreserve32+DenormFlushToZero64"
        for version in ([], ["-1"]):
            self.compare(
                *version, "module", shader("scale.comp"), 5, VK_HONE_PASSES=passes, VK_HONE_DUMP_DIR="dump"
            )
            self.assertIn("lacks shaderDenormFlushToZeroFloat64", str(self.records()[0]["warnings"]))
            (module,) = self.folder.glob("dump/*.out.spv")
            modes = re.findall(
                r"OpExecutionMode \S+ (\w+ \d+)$", "\n".join(disassemble(module)), re.MULTILINE
            )
            self.assertCountEqual(modes, ["RoundingModeRTE 32", "SignedZeroInfNanPreserve 32"])

    def check_driver(self):
        self.assertEqual(self.field("driver", "device"), ["MESA_LLVMPIPE"])


class OnNewLavapipe(OnLavapipe):
    def surroundings(self):
        variables = drivers.new_lavapipe()
        return variables | {
            "XDG_DATA_DIRS": f"{BUILD}/share:{NEW_TOOLS}/share",
            "LD_LIBRARY_PATH": NEW_TOOLS / "lib",
        }

    def test_object(self):
        self.check_path("object", "comp")

    def test_a_guard_reads_no_unbound_descriptor_and_nothing_past_a_range(self):
        def faults(*modes):
            checks = {"VK_KHRONOS_VALIDATION_GPUAV_ENABLE": "true"}
            numbers, said = self.frozen("unbound", shader("optional.comp"), *modes, **checks)
            return numbers, {name for name in said if name.startswith("VUID")}

        self.assertEqual(faults(5, 4), ([10, 8], set()))
        self.assertEqual(len(faults(8, 9)[1]), 2, "validation does not see the reads that are at fault")

    def test_deferred_ray_tracing(self):
        # With wrapped handles, validation crashes on this program even without our layer.
        self.check_path("rays", "rgen", VK_KHRONOS_VALIDATION_UNIQUE_HANDLES="false")

    def test_ray_tracing_library(self):
        self.check_path("ray-library", "rgen", VK_KHRONOS_VALIDATION_UNIQUE_HANDLES="false")


if __name__ == "__main__":
    unittest.main(verbosity=2)
