"""How the layer is turned on and off, and what the loader sees of it."""

import json
import os
import shutil
import unittest

from layer.launching import HERE, LAYER, LayerTest, shader
from support.harness import BUILD, NEW_TOOLS, SOURCE, Skip, run, tool

LIBRARY = BUILD / "lib/libVkLayer_hone_optimizer.so"
SANITIZED = bool(os.environ.get("VKHONE_SANITIZE"))
NOBODY = 65534


class Switches(LayerTest):
    def check_switches(self, **loader):
        named = {"VK_INSTANCE_LAYERS": LAYER}
        ways = [named | {"ENABLE_VKHONE": None}, {}, named]
        for way in ways:
            with self.subTest(way):
                self.launch(**way, **loader)
                self.assertEqual(self.field("result"), ["optimized"])
                self.launch(**way, **loader, DISABLE_VKHONE=1, VK_HONE_LOG="loud")
                self.assertFalse(self.report.exists())
        self.launch(**loader, ENABLE_VKHONE=None)
        self.assertFalse(self.report.exists())

    def install(self, *options):
        """Installs the layer's part of the tree alone, and returns the prefix."""
        prefix = self.folder / 'the "prefix" 原'
        run("cmake", f"-DCMAKE_INSTALL_PREFIX={prefix}", *options, "-P", BUILD / "layer/cmake_install.cmake")
        return prefix

    def test_on_the_systems_loader(self):
        self.check_switches()

    def test_on_a_current_loader(self):
        if not NEW_TOOLS:
            raise Skip("VKHONE_NEW_TOOLS is not set")
        (self.folder / "libvulkan.so.1").symlink_to(NEW_TOOLS / "lib/libvulkan.so.1")
        self.check_switches(LD_LIBRARY_PATH=self.folder)

        named = ("-n", "-s", "passes=none", "module", shader("plain.comp"))
        done = self.launch(*named, LD_LIBRARY_PATH=self.folder, ENABLE_VKHONE=None)
        self.assertEqual((done.stdout, self.field("result")), ("VK_EXT_layer_settings\n", ["skipped"]))

    def test_a_tree_as_in_a_tarball_can_be_moved(self):
        moved = self.install("-DVKHONE_FINAL_PREFIX=NONE").rename(self.folder / "moved")
        self.launch(XDG_DATA_DIRS=moved / "share")
        self.assertEqual(self.field("result"), ["optimized"])

    def test_through_links_to_installed_manifests(self):
        share, links = self.install() / "share", self.folder / "links"
        for manifest in share.rglob("*.json"):
            link = links / manifest.relative_to(share)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(manifest)
        self.check_switches(XDG_DATA_DIRS=links)

    def test_in_a_32_bit_process(self):
        library = BUILD / "lib32" / LIBRARY.name
        if not library.exists():
            raise Skip("VKHONE_32_BIT_LAYER is off")
        done = self.launch(library, shader("plain.comp"), program=HERE / "layer_direct_32")
        self.assertEqual(done.stdout, "rewritten\n")

    def test_installed_side_by_side_each_loader_picks_its_layer_and_they_share_the_cache(self):
        if not (HERE / "layer_application_32").exists():
            raise Skip("needs VKHONE_32_BIT_LAYER and a 32-bit Vulkan loader")
        installed = {"XDG_DATA_DIRS": self.install() / "share"}
        self.check_switches(
            program=HERE / "layer_application_32", VK_DRIVER_FILES=HERE / "driver_32.json", **installed
        )
        self.launch(**installed)
        self.assertEqual(self.field("cache"), ["hit"])
        self.check_switches(**installed)


class Library(LayerTest):
    def test_exports_only_the_loaders_entry_points(self):
        symbols = run(tool("nm"), "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).stdout
        self.assertEqual(
            sorted(symbols.split()),
            ["vkNegotiateLoaderLayerInterfaceVersion", "vk_layerEnumerateInstanceExtensionProperties"],
        )

    @unittest.skipIf(SANITIZED, "sanitizers link their own libraries")
    def test_needs_only_libc(self):
        lines = run(tool("readelf"), "--dynamic", LIBRARY).stdout.splitlines()
        needed = [line.split("[")[1] for line in lines if "(NEEDED)" in line]
        self.assertEqual([name for name in needed if not name.startswith("ld-")], ["libc.so.6]"])

    def test_manifests_and_manual_describe_every_setting(self):
        keys = ["passes", "cache_dir", "cache_size", "rules", "dump_dir", "replace_dir", "report", "log"]
        for kind in ("implicit", "explicit"):
            manifest = BUILD / f"share/vulkan/{kind}_layer.d/VkLayer_hone_optimizer.json"
            settings = json.loads(manifest.read_text())["layer"]["features"]["settings"]
            by_key = {setting["key"]: setting for setting in settings}
            self.assertLessEqual(set(keys), set(by_key))
            self.assertEqual(
                [choice["key"] for choice in by_key["log"]["flags"]],
                ["off", "error", "warn", "info", "debug"],
            )
            for key, setting in by_key.items():
                self.assertEqual(setting["env"], f"VK_HONE_{key.upper()}")
                self.assertIn(f"| `{key}` |", (SOURCE / "docs/settings.md").read_text())


class Setuid(LayerTest):
    @unittest.skipIf(SANITIZED, "sanitizers do not run in a setuid program")
    def test_settings_are_ignored(self):
        if os.geteuid() != 0 or os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            raise Skip("needs root, and a temporary folder that allows setuid")
        program = shutil.copy(HERE / "layer_direct", self.folder)
        self.folder.chmod(0o770)
        (self.folder / "vk_layer_settings.txt").write_text("hone_optimizer.dump_dir = dump\n")
        everything = {"layer_direct", "vk_layer_settings.txt", "report", "dump", ".cache"}

        self.assertEqual(self.launch(LIBRARY, shader("plain.comp"), program=program).stdout, "rewritten\n")
        self.assertEqual({path.name for path in self.folder.iterdir()}, everything)
        shutil.rmtree(self.folder / "dump")
        shutil.rmtree(self.folder / ".cache")

        os.chown(program, 0, NOBODY)
        os.chmod(program, 0o2750)
        done = self.launch(
            LIBRARY, shader("plain.comp"), program=program, VK_HONE_PASSES="none", VKHONE_RUN_REPORT="run"
        )
        self.assertEqual(done.stdout, "rewritten\n")
        self.assertEqual(
            {path.name for path in self.folder.iterdir()}, {"layer_direct", "vk_layer_settings.txt"}
        )


if __name__ == "__main__":
    unittest.main(verbosity=2)
