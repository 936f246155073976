"""The layer among other layers, and inside a stand-in for Steam's container."""

import json
import unittest

from layer.launching import APPLICATION, HERE, LAYER, LayerTest, shader
from support.drivers import lavapipe
from support.harness import BUILD, NEW_TOOLS, VKHONE, Skip, run, tool

OVERLAY = "VK_LAYER_TEST_overlay"


class Order(LayerTest):
    def loader(self):
        return {}

    def under_vkhone(self, *command, kind="implicit", installed=False, **variables):
        """With an overlay among the system's layers. An installed vkhone is found before it."""
        layer = {
            "name": OVERLAY,
            "type": "GLOBAL",
            "library_path": str(HERE / "liblayer_overlay.so"),
            "api_version": "1.3.239",
            "implementation_version": "1",
            "description": "An overlay",
            "disable_environment": {"NO_OVERLAY": "1"},
        }
        manifest = self.folder / f"system/vulkan/{kind}_layer.d/overlay.json"
        manifest.parent.mkdir(parents=True, exist_ok=True)
        manifest.write_text(json.dumps({"file_format_version": "1.1.2", "layer": layer}))
        variables |= self.loader() | {
            "XDG_DATA_DIRS": (f"{BUILD}/share:" if installed else "") + f"{self.folder}/system",
            "OVERLAY_SHADER": shader("table.comp"),
            "ENABLE_VKHONE": None,
        }
        return self.launch(*command, program=VKHONE, **variables).stdout

    def count_shaders(self, **options):
        self.under_vkhone("run", APPLICATION, "module", shader("plain.comp"), **options)
        return len(self.records())

    def test_the_shaders_of_an_implicit_layer_are_seen(self):
        for installed in (False, True):
            with self.subTest(installed=installed):
                self.assertEqual(self.count_shaders(installed=installed), 2)
                said = self.under_vkhone("doctor", installed=installed, **lavapipe())
                self.assertIn(f"application > {OVERLAY} > {LAYER} > driver", said)
                self.assertNotIn("below", said)

    def test_a_layer_that_the_user_names_stays_below_and_doctor_says_so(self):
        named = {"kind": "explicit", "installed": True, "VK_INSTANCE_LAYERS": OVERLAY}
        self.assertEqual(self.count_shaders(**named), 1)
        said = self.under_vkhone("doctor", **named, **lavapipe())
        self.assertIn(f"application > {LAYER} > {OVERLAY} > driver", said)
        self.assertRegex(said, f"note +{OVERLAY} sits below vkhone")


class OrderOnACurrentLoader(Order):
    def loader(self):
        if not NEW_TOOLS:
            raise Skip("VKHONE_NEW_TOOLS is not set")
        link = self.folder / "libvulkan.so.1"
        if not link.exists():
            link.symlink_to(NEW_TOOLS / "lib" / link.name)
        return {"LD_LIBRARY_PATH": self.folder}


class Container(LayerTest):
    def test_the_systems_rules_are_found_under_run_host(self):
        script = 'mount --bind "$0" /run && exec "$@"'
        enter = ("--map-root-user", "--mount", "sh", "-c", script, self.folder)
        if run(tool("unshare"), *enter, "true", status=None).returncode:
            raise Skip("this system allows no private mounts")
        places = {
            "packaged": "usr/share/vkhone/rules.d",
            "local": "usr/local/share/vkhone/rules.d",
            "configured": "etc/vkhone/rules.d",
            "named": "usr/share/game",
        }
        for name, place in places.items():
            (self.folder / "host" / place).mkdir(parents=True)
            (self.folder / "host" / place / "a.rules").write_text(f"[{name}]\npasses = -unroll\n")
        game = (APPLICATION, "module", shader("plain.comp"))
        self.launch(*enter, *game, program=tool("unshare"), VK_HONE_RULES="/usr/share/game")
        self.assertEqual(self.field("rules"), [list(places)])


if __name__ == "__main__":
    unittest.main(verbosity=2)
