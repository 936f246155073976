"""Hiding, finding and the watchdog at once, in each way that Vulkan has to run a shader."""

from collections import Counter

from ab.playing import scene, working_clock
from ab.test_timing import FRAMES, SCENES, Timings, TimingTest
from support import drivers
from support.commands import main
from support.harness import NEW_TOOLS

HIDE_HEAVY = "[heavy]\nspec = 0=3200\nhide = yes\n"


class Scenes(TimingTest):
    """A rule hides the heavy pipeline. Timing counts what is left, and validation must stay silent."""

    def check(self, *names):
        (self.folder / "rules").write_text(HIDE_HEAVY)
        for name in names:
            with self.subTest(name):
                settings = ("--rules", "rules", "--watchdog", 1000)
                self.assertEqual(
                    self.left(scene(name, FRAMES), settings), Counter(light=SCENES[name][0] * FRAMES)
                )

    def left(self, command, settings):
        path = self.folder / "timing"
        path.unlink(missing_ok=True)
        _, said = self.validated(command, "--timing", path, *settings, VKHONE_FIND=self.folder)
        if said:
            self.assertEqual(said - self.validated(command)[1], set())
        return Timings(path).commands


class OnLavapipe(Scenes):
    def test_pipelines(self):
        self.check("compute", "render-pass", "suspended", "secondary-draws", "threads")


class OnNewLavapipe(Scenes):
    def driver(self):
        variables = drivers.new_lavapipe()
        variables["LD_LIBRARY_PATH"] += f":{NEW_TOOLS}/lib"
        return working_clock(variables) | {"XDG_DATA_DIRS": NEW_TOOLS / "share"}

    def test_newer_kinds(self):
        self.check("queues", "libraries", "drawn-shader-objects", "ray-tracing")


if __name__ == "__main__":
    main()
