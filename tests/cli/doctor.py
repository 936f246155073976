"""`vkhone doctor`, on a sound installation and with each link broken in turn."""

import shutil

from support.commands import CommandTest, main
from support.harness import BUILD, VKHONE


class Doctor(CommandTest):
    def setUp(self):
        super().setUp()
        self.use_driver()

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
            ("VK_DRIVER_FILES", "absent.json"): "no Vulkan device\n.*VK_DRIVER_FILES",
            ("VK_HONE_CACHE_DIR", self.write("file", "") / "below"): "not writable.*\n.*fix:",
            ("VK_HONE_PASSES", "inlin"): "nearest is 'inline'.*\n.*fix:",
            ("VK_HONE_RULES", self.write("a.rules", "[a]\npases = none\n")): "a.rules:2.*\n.*fix:",
        }
        for (name, value), finding in faults.items():
            self.assertRegex(
                self.vkhone("doctor", variables={name: value}, status=1).stdout, f"FAULT .*{finding}"
            )

    def test_a_program_that_was_moved_from_its_layer(self):
        moved = shutil.copy(VKHONE, self.write("bin/placeholder", "").parent)
        self.assertRegex(self.run_program(moved, "doctor", status=1).stdout, "FAULT +manifest .* is missing")


if __name__ == "__main__":
    main()
