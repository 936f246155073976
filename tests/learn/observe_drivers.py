"""The layer samples the right words on real drivers, changes no result, and breaks no rule of Vulkan's."""

import json
import re
import subprocess
import time
import unittest
from pathlib import Path

from layer.launching import LayerTest
from support import drivers
from support.harness import BUILD, NEW_TOOLS, SOURCE, Skip, run
from support.spirv import compile_shader

APPLICATION = BUILD / "tests/learn/observe_application"
TOOL = BUILD / "tests/learn/observe_tool"
VALIDATION = "VK_LAYER_KHRONOS_validation"
FIRST_WORD, WORKGROUPS, PIXELS, ROUNDS = 0x3C003C00, 32, 64 * 64, 64


def block_words(*offsets, start=0):
    return {f"0.0+{offset}": FIRST_WORD + (start + offset) // 4 for offset in offsets}


def words_of_round(number, start=0):
    mode = 2 if number % 4 else 1
    offsets = [0, 36 + 16 * mode, 100 + 16 * mode, 164, *([8] if mode == 1 else [])]
    return block_words(*offsets, start=start) | {"push+0": mode, "push+4": number}


class OnLavapipe(LayerTest):
    def surroundings(self):
        return drivers.lavapipe() | {"XDG_DATA_DIRS": f"{BUILD}/share:/usr/share"}

    def module(self, stage, *macros, target="vulkan1.0"):
        options = ["-S", stage[:4].lower(), *(f"-D{macro}" for macro in (stage, *macros))]
        source = SOURCE / "tests/learn/shaders/observe.glsl"
        return compile_shader(source, self.folder / f"{stage}.spv", target, options)

    def saved(self):
        done = run(TOOL, "samples", self.folder / "samples")
        self.assertEqual(done.stderr, "")
        return sorted(map(json.loads, done.stdout.splitlines()), key=lambda s: (s["stage"], s["spec"]))

    def validated(self, *arguments, **variables):
        """Returns the numbers that the application printed, and the rules that validation saw broken."""
        variables |= {"VK_INSTANCE_LAYERS": VALIDATION, "VK_LOADER_DEBUG": "layer", "NODEVICE_SELECT": 1}
        done = self.launch(*arguments, program=APPLICATION, **self.surroundings(), **variables)
        if VALIDATION not in done.stderr.partition("vkCreateDevice layer callstack")[2]:
            raise Skip("the validation layer is not installed")
        numbers = [int(line) for line in done.stdout.splitlines() if line.isdigit()]
        return numbers, set(re.findall(r"(?:VUID|UNASSIGNED)-[\w-]+", done.stdout + done.stderr))

    def observe(self, way, *modules, **variables):
        plain = self.validated(way, ROUNDS, *modules, DISABLE_VKHONE=1)
        self.assertGreater(plain[0][0], 0)
        self.assertEqual(
            self.validated(way, ROUNDS, *modules, **variables, VK_HONE_SAMPLES_DIR="samples"), plain
        )
        return self.saved()

    def check_compute(self, way, module=None, start=0, more=None, runs=1, **variables):
        module = module or self.module("COMPUTE")
        shaders = self.observe(way, module, **variables)
        self.assertEqual([shader["spec"] for shader in shaders], [[[0, 2]], [[0, 3]]])
        for shader, size in zip(shaders, (4, 6), strict=True):
            self.assertEqual(Path(shader["module"]).read_bytes(), module.read_bytes())
            self.assertEqual((shader["application"], shader["entry_point"]), ("observed", "main"))
            self.assertEqual(shader["work"], runs * ROUNDS * WORKGROUPS * size)
            self.assertEqual(len(shader["samples"]), runs * 512)
            for sample in shader["samples"]:
                number = sample["order"] // (WORKGROUPS * size)
                self.assertEqual(sample["words"], words_of_round(number, start) | (more or {}))
        return shaders

    def test_samples_are_even_over_the_run(self):
        samples = self.check_compute("set")[0]["samples"]
        quarters = [sample["words"]["push+4"] * 4 // ROUNDS for sample in samples]
        for quarter in range(4):
            self.assertAlmostEqual(quarters.count(quarter) / len(samples), 0.25, delta=0.07)

    def test_a_second_process_adds_its_samples_and_the_cache_gets_no_recording_code(self):
        self.check_compute("set")
        self.check_compute("set", runs=2)
        arguments = ("set", 1, self.module("COMPUTE"))
        self.launch(*arguments, program=APPLICATION, **self.surroundings(), VK_HONE_DUMP_DIR="dump")
        self.assertEqual(set(self.field("cache")), {"hit"})
        self.assertEqual(
            {b"physical_storage" in path.read_bytes() for path in self.folder.glob("dump/*")}, {False}
        )

    def test_vulkan_1_0_without_passes(self):
        self.check_compute("vulkan-1.0", VK_HONE_PASSES="none")

    def test_narrow_and_wide_numbers(self):
        more = block_words(16, 24, 28, 192, 196, 200) | {"0.0+20": (FIRST_WORD + 5) & 0xFF00}
        self.check_compute("narrow", self.module("COMPUTE", "NARROW", target="vulkan1.2"), more=more)

    def test_dynamic_offset(self):
        self.check_compute("dynamic-offset", start=1024)

    def test_device_local(self):
        self.check_compute("device-local")

    def test_push_descriptor(self):
        self.check_compute("push-descriptor")

    def test_two_devices(self):
        self.check_compute("two-devices", runs=2)

    def check_graphics(self, way):
        vertex, fragment = self.observe(way, self.module("VERTEX"), self.module("FRAGMENT"))
        self.assertEqual([sample["words"] for sample in vertex["samples"]], [block_words(0)] * ROUNDS)
        self.assertAlmostEqual(fragment["work"] / (ROUNDS * PIXELS), 1, delta=0.1)
        self.assertEqual(len(fragment["samples"]), 512)  # so those that discard have let go of their slots
        modes = [sample["words"]["push+0"] for sample in fragment["samples"]]
        self.assertAlmostEqual(modes.count(1) / len(modes), 0.25, delta=0.07)
        for sample, mode in zip(fragment["samples"], modes, strict=True):
            words = block_words(32 + 16 * mode) | {"push+0": mode}
            # A push constant is noted even in a branch that is never taken, but a buffer is not read there.
            self.assertIn(sample["words"].pop("push+4"), range(ROUNDS))
            self.assertEqual(sample["words"], words)

    def test_graphics_in_vulkan_1_0(self):
        self.check_graphics("vulkan-1.0")

    def test_memory_model_without_device_scope(self):
        self.check_graphics("memory-model")

    def test_library(self):
        self.check_graphics("library")

    def test_samples_are_saved_before_a_kill(self):
        variables = self.surroundings() | {"ENABLE_VKHONE": "1", "HOME": self.folder}
        variables["VK_HONE_SAMPLES_DIR"] = self.folder / "samples"
        (self.folder / "samples").mkdir()
        expected = [ROUNDS * WORKGROUPS * size for size in (4, 6)]
        command = [APPLICATION, "killed", str(ROUNDS), self.module("COMPUTE")]
        with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as program:
            try:
                deadline = time.monotonic() + 60
                while [shader["work"] for shader in self.saved()] != expected and time.monotonic() < deadline:
                    time.sleep(0.1)
            finally:
                program.kill()
        self.assertEqual([shader["work"] for shader in self.saved()], expected)


class OnNewLavapipe(OnLavapipe):
    def surroundings(self):
        return drivers.new_lavapipe() | {
            "XDG_DATA_DIRS": f"{BUILD}/share:{NEW_TOOLS}/share",
            "LD_LIBRARY_PATH": NEW_TOOLS / "lib",
        }

    def test_descriptor_buffer(self):
        self.check_compute("descriptor-buffer")

    def test_object(self):
        self.check_compute("object")


if __name__ == "__main__":
    unittest.main(verbosity=2)
