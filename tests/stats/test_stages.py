"""The pipelines that `vkhone stats` derives are valid, as libraries and whole."""

from stats.fixture import StatsTest
from stats.shaders import RECENT_SHADERS, SHADERS, compile_all
from support import drivers
from support.commands import main
from support.harness import NEW_TOOLS, Skip

# An error then ends the worker, and counts as a crash of the driver.
VALIDATION = """khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK
khronos_validation.report_flags = error
khronos_validation.check_shaders_caching = false
"""


class Stages(StatsTest):
    def check(self, shaders):
        self.stats(*compile_all(self.folder, shaders))
        self.assertEqual(self.report["counts"]["built"], len(shaders), self.text)

    def validate(self):
        if not NEW_TOOLS:
            raise Skip("it needs a current validation layer, and VKHONE_NEW_TOOLS is not set")
        self.write("vk_layer_settings.txt", VALIDATION)
        self.variables |= {
            "VK_ADD_LAYER_PATH": NEW_TOOLS / "share/vulkan/explicit_layer.d",
            "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
            "LD_LIBRARY_PATH": NEW_TOOLS / "lib",
        }

    def test_libraries(self):
        self.use_driver()
        self.check(SHADERS)

    def test_whole_pipelines(self):
        self.check(SHADERS)

    def test_libraries_are_valid(self):
        self.variables |= drivers.new_lavapipe()
        self.validate()
        self.check(SHADERS | RECENT_SHADERS)
        # This shows that validation is at work.
        self.stats(
            *compile_all(
                self.folder, {"wide.comp": "layout(local_size_x = 1024, local_size_y = 2) in; void main() {}"}
            ),
            status=1,
        )

    def test_whole_pipelines_are_valid(self):
        self.validate()
        self.variables["OBEY_LIBRARY"] = NEW_TOOLS / "lib/libvulkan_lvp.so"
        self.check(SHADERS)

    def test_what_the_device_lacks_is_named(self):
        far = "layout(set = 31, binding = 0) buffer Data { uint data; }; void main() { data = 1; }"
        shaders = {"far.comp": far, "rays.rgen": "#extension GL_EXT_ray_tracing : require\nvoid main() {}"}
        self.stats(
            *compile_all(self.folder, shaders | {"triangle.mesh": RECENT_SHADERS["triangle.mesh"]}), status=1
        )
        for reason in ("needs 32 descriptor sets", "does not build RayGeneration", "has no mesh shaders"):
            self.assertIn(reason, self.text)


if __name__ == "__main__":
    main()
