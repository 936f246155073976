"""What Mesa's compilers for real GPUs make of the project's own shaders. No time is judged."""

import io
from contextlib import redirect_stdout
from pathlib import Path

from bench.compilers import compare
from stats.shaders import RECENT_SHADERS, SHADERS, compile_all
from support.commands import CommandTest, main
from support.gpu_compilers import stats
from support.harness import BUILD
from support.spirv import compile_shader

SCRATCH = {"radv": "Scratch size", "nvk": "SLM size"}
INSTRUCTIONS = {"radv": "Instructions", "nvk": "Instruction count"}
KERNELS = BUILD / "kernels"
# Their code grows, and in return no array is indexed by a variable.
UNROLLED_SORTS = ("insertion-median", "median-filter")


class Compilers(CommandTest):
    def test_no_kernel_is_hurt_and_copied_arrays_leave_scratch(self):
        for gpu, scratch in SCRATCH.items():
            shaders = {shader["file"]: shader for shader in stats(gpu, KERNELS)["shaders"]}
            for file, shader in shaders.items():
                self.assertIn("effect", shader)
                self.assertLessEqual(
                    shader["b"]["statistics"][scratch], shader["a"]["statistics"][scratch], file
                )
                if Path(file).stem not in UNROLLED_SORTS:
                    self.assertNotEqual(shader["effect"], "hurt", shader)
            copying = shaders[f"{KERNELS}/array-by-value.spv"]
            self.assertGreater(copying["a"]["statistics"][scratch], 0)
            self.assertEqual(copying["b"]["statistics"][scratch], 0)

    def test_every_stage_is_built_and_its_work_stays_live(self):
        modules = compile_all(self.folder, SHADERS | RECENT_SHADERS)
        (self.folder / "less").mkdir()
        lighter = {name: text.replace("sin(", "(") for name, text in SHADERS.items() if "sin(" in text}
        modules += compile_all(self.folder / "less", lighter)
        for gpu, instructions in INSTRUCTIONS.items():
            sizes = {}
            for shader in stats(gpu, *modules)["shaders"]:
                if "has no mesh shaders" not in shader["a"].get("error", ""):
                    self.assertIn("effect", shader)
                    sizes[shader["file"]] = shader["a"]["statistics"][instructions]
            for name in lighter:
                self.assertLess(
                    sizes[f"{self.folder}/less/{name}.spv"], sizes[f"{self.folder}/{name}.spv"], name
                )

    def test_a_loop_that_first_breaks_with_a_constant_compiles_for_apple(self):
        source = Path(__file__).parents[1] / "passes/promote/first-break-with-a-constant-keeps-its-block.frag"
        (shader,) = stats("apple", compile_shader(source, self.folder / "loop.spv"))["shaders"]
        self.assertEqual(shader.get("effect"), "identical", shader)

    def test_the_benchmark_shows_what_stats_counts(self):
        modules = [KERNELS / "array-by-value.spv", KERNELS / "small-histogram.spv"]
        total = stats("radv", *modules)["totals"]["Instructions"]
        with redirect_stdout(io.StringIO()) as table:
            compare("radv", {module.stem: [module] for module in modules}, 1, self.folder)
        self.assertRegex(
            table.getvalue(), rf"All .* 2 of 2 .* {total['a']:,} to {total['b']:,} .* geometric mean"
        )


if __name__ == "__main__":
    main()
