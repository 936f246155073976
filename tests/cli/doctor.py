"""`vkhone doctor`, on a sound installation and with each link broken in turn."""

import re
import shutil

from support.commands import CommandTest, main
from support.harness import BUILD, VKHONE

LIBRARY = "lib/libVkLayer_hone_optimizer.so"
IMPLICIT = "share/vulkan/implicit_layer.d/VkLayer_hone_optimizer.json"
EXPLICIT = "share/vulkan/explicit_layer.d/VkLayer_hone_optimizer.json"


class Doctor(CommandTest):
    def setUp(self):
        super().setUp()
        self.use_driver()

    def copy_installation(self):
        for name in ("bin/vkhone", LIBRARY, IMPLICIT, EXPLICIT):
            shutil.copy(BUILD / name, self.write(f"copy/{name}", ""))
        return self.folder / "copy"

    def test_a_sound_installation(self):
        said = self.vkhone("doctor", variables={"XDG_DATA_DIRS": BUILD / "share"}).stdout
        for finding in (
            "Vulkan loader 1.",
            "loader finds",
            "MESA_LLVMPIPE",
            "layer loaded",
            "timestamps are",
        ):
            self.assertRegex(said, rf"\nok .*{finding}")
        self.assertNotIn("fix:", said)

    def test_each_fault_comes_with_its_fix(self):
        faults = {
            ("DISABLE_VKHONE", "1"): "did not load\n.*unset DISABLE_VKHONE",
            ("VK_LOADER_LAYERS_DISABLE", "~all~"): "did not load\n.*unset VK_LOADER_LAYERS_DISABLE",
            ("VK_DRIVER_FILES", "absent.json"): "no Vulkan device\n(.*ERROR.*\n)+.*unset VK_DRIVER_FILES",
            ("VK_LOADER_DRIVERS_SELECT", "no"): "no Vulkan device(.*\n)+.*unset VK_LOADER_DRIVERS_SELECT",
            ("LD_LIBRARY_PATH", self.write("libvulkan.so.1", "").parent): "no Vulkan loader.*\n.*libvulkan1",
            ("VK_HONE_CACHE_DIR", self.write("file", "") / "below"): "not writable.*\n.*fix:",
            ("VK_HONE_PASSES", "inlin"): "nearest is 'inline'.*\n.*fix:",
            ("VK_HONE_RULES", self.write("a.rules", "[a]\npases = none\n")): "a.rules:2.*\n.*fix:",
        }
        for (name, value), finding in faults.items():
            said = self.vkhone("doctor", variables={name: value}, status=1).stdout
            self.assertRegex(said, f"FAULT .*{finding}")
            self.assertIn("1 thing to mend", said)

    def test_a_program_that_was_moved_from_its_layer(self):
        moved = shutil.copy(VKHONE, self.write("bin/placeholder", "").parent)
        self.assertRegex(self.run_program(moved, "doctor", status=1).stdout, "FAULT +manifest .* is missing")

    def test_each_damaged_file_is_named_and_no_driver_is_blamed(self):
        for name in (LIBRARY, IMPLICIT, EXPLICIT):
            copy = self.copy_installation()
            (copy / name).write_text("{")
            said = self.run_program(copy / "bin/vkhone", "doctor", status=1).stdout
            self.assertRegex(said, f"FAULT .*{name}")
            self.assertEqual(set(re.findall(r"fix: (\w+ \w+)", said)), {"install vkhone"})

    def test_an_installation_that_was_moved(self):
        manifest = self.copy_installation() / IMPLICIT
        manifest.write_text(manifest.read_text().replace("../../..", f"{self.folder}/before"))
        said = self.run_program(self.folder / "copy/bin/vkhone", "doctor", status=1).stdout
        self.assertRegex(said, "FAULT .*before/lib.*moved.*\n.*fix: install vkhone")

    def test_a_library_that_was_cut_short(self):
        copy = self.copy_installation()
        (copy / LIBRARY).write_bytes((BUILD / LIBRARY).read_bytes()[:8192])
        signalled = {"ASAN_OPTIONS": "detect_leaks=0:handle_sigbus=0"}  # or the probe would only exit
        said = self.run_program(copy / "bin/vkhone", "doctor", status=1, variables=signalled).stdout
        self.assertIn("fix: install vkhone", said)

    def test_what_hinders_only_programs_without_vkhone_run(self):
        notes = {
            ("XDG_DATA_DIRS", "/usr/share"): "does not look here.*\n.*XDG_DATA_DIRS",
            ("XDG_DATA_DIRS", self.copy_installation() / "share"): f"another installation: .*copy/{IMPLICIT}",
            ("ENABLE_VKHONE", "true"): "only 1 turns",
        }
        for (name, value), note in notes.items():
            self.assertRegex(self.vkhone("doctor", variables={name: value}).stdout, f"note .*{note}")

    def test_it_writes_nothing_where_the_user_collects_results(self):
        outputs = {f"VK_HONE_{key}": self.folder / key for key in ("DUMP_DIR", "REPORT", "TIMING")}
        self.vkhone("doctor", variables=outputs)
        self.assertEqual([path for path in outputs.values() if path.exists()], [])


if __name__ == "__main__":
    main()
