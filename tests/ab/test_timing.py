"""Every command is timed or counted, each time goes to its own pipeline, and validation stays silent."""

import os
import re
import signal
import subprocess
import unittest
from collections import Counter

from ab.playing import SceneTest, pretending_driver, read_records, replacements, scene, working_clock
from support import drivers
from support.harness import NEW_TOOLS, SKIPPED, VKHONE, Skip

VALIDATION = "VK_LAYER_KHRONOS_validation"
FRAMES = 4
LIGHT, HEAVY = 1000, 3200 * 1000  # nanoseconds for one command, on the working clock
SIMULTANEOUS = "a command buffer for simultaneous use"

# The commands in a frame: of the light pipeline, of the heavy one, and those that cannot be timed.
SCENES = {
    "compute": (1, 1, {}),
    "render-pass": (3, 1, {}),
    "multiview": (3, 1, {}),
    "dynamic-rendering": (1, 1, {}),
    "dynamic-multiview": (1, 1, {}),
    "suspended": (1, 1, {}),
    "secondary-draws": (1, 1, {}),
    "secondary-dispatches": (1, 1, {}),
    "secondary-twice": (0, 0, {SIMULTANEOUS: 4}),
    "simultaneous": (3, 1, {"submitted again while still running": 4}),
    "crowd": (1000, 1000, {}),
    "own-queries": (1, 1, {}),
    "queues": (1, 1, {}),
    "threads": (4, 4, {}),
    "libraries": (1, 1, {}),
    "shader-objects": (1, 1, {}),
    "drawn-shader-objects": (1, 1, {}),
    "ray-tracing": (1, 1, {}),
}
# A pass that spans command buffers, and a primary that runs no shader itself.
NOT_ENCLOSED = ("suspended", "secondary-dispatches")


class Timings:
    def __init__(self, path):
        self.records = read_records(path)
        names = {record["pipeline"]: "".join(record["shader_names"]) for record in self.of("pipeline")}
        names |= {record["pipeline"]: record["name"] for record in self.of("name")}
        self.commands, self.untimed, self.nanoseconds = Counter(), Counter(), Counter()
        for record in self.of("time"):
            name = names[record["pipeline"]] + (" twin" if record.get("twin") else "")
            self.commands[name] += record["commands"]
            self.nanoseconds[name] += record["nanoseconds"]
        for record in self.of("untimed"):
            self.untimed[record["reason"]] += record["commands"]

    def of(self, event):
        return [record for record in self.records if record["event"] == event]


class TimingTest(SceneTest):
    def validated(self, command, *settings, **variables):
        """Returns the scene's result, and the names of what validation said."""
        variables |= {
            "VK_INSTANCE_LAYERS": VALIDATION,
            "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
            "VK_LOADER_DEBUG": "layer",
        }
        done = self.vkhone("run", *settings, "--", *command, status=None, **variables)
        stack = done.stderr.partition("vkCreateDevice layer callstack")[2]
        if done.returncode == SKIPPED:
            raise Skip("the driver lacks an extension")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr[-2000:])
        if VALIDATION not in stack:
            raise Skip("the validation layer is not installed")
        self.assertLess(stack.index("VK_LAYER_HONE"), stack.index(VALIDATION))
        self.assertNotIn("vkhone: warning", done.stderr)
        said = set(re.findall(r"(?:VUID|UNASSIGNED|SYNC)-[\w-]+", done.stdout + done.stderr))
        return re.search(r"result \d+", done.stdout)[0], said

    def timed(self, command, *settings, **variables):
        """Requires the same result as without timing, and nothing more from validation."""
        path = self.folder / "timing"
        path.unlink(missing_ok=True)
        result, said = self.validated(command, "--timing", path, *settings, **variables)
        if said or result != "result 0":  # the scenes that only draw have no result
            plain_result, said_anyway = self.validated(command, **variables)
            self.assertEqual((result, said - said_anyway), (plain_result, set()))
        return Timings(path)


class OnLavapipe(TimingTest):
    def test_scenes(self):
        for name, (light, heavy, untimed) in SCENES.items():
            with self.subTest(name):
                timings = self.timed(scene(name, FRAMES))
                self.assertEqual(timings.commands, Counter(light=light * FRAMES, heavy=heavy * FRAMES))
                self.assertEqual(timings.untimed, {why: count * FRAMES for why, count in untimed.items()})
                self.assertEqual(timings.nanoseconds["light"], light * FRAMES * LIGHT)
                self.assertEqual(timings.nanoseconds["heavy"], heavy * FRAMES * HEAVY)
                self.check_enclosures(timings, name)

    def check_enclosures(self, timings, name):
        """The parts of each pass and each command buffer add up to it."""
        total = sum(timings.nanoseconds.values())
        draws = any(record["kind"] == "graphics" for record in timings.of("pipeline"))
        passes, submitted = (0, 0) if name in NOT_ENCLOSED else (total * draws, total)
        for event, expected in (("pass_time", passes), ("submission_time", submitted)):
            records = timings.of(event)
            parts = sum(time["draw_nanoseconds"] + time.get("dispatch_nanoseconds", 0) for time in records)
            self.assertEqual((sum(time["nanoseconds"] for time in records), parts), (expected, expected))
        self.assertEqual([found["pipeline_count"] for found in timings.of("pass")], [2] * bool(passes))

    def test_an_unknown_command_is_not_charged_to_another_pipeline(self):
        self.assertEqual(self.timed(scene("unknown-draw", FRAMES)).nanoseconds, {"light": FRAMES * LIGHT})

    def test_twins_alternate(self):
        folder = replacements(self.folder / "slow", "much-slower")
        settings = ("--live-passes", "none", "--live-replace-dir", folder)
        objects = ("shader-objects", "drawn-shader-objects")
        for name in ("compute", "render-pass", "libraries", "unused-generation", *objects):
            with self.subTest(name):
                timings = self.timed(scene(name, 8), *settings)
                self.assertEqual((timings.commands["heavy"], timings.commands["heavy twin"]), (4, 4))
                self.assertEqual(timings.nanoseconds["heavy"], 4 * HEAVY)
                self.assertEqual(timings.nanoseconds["heavy twin"], 4 * 20 * HEAVY)


class OnNewLavapipe(OnLavapipe):
    def driver(self):
        variables = drivers.new_lavapipe()
        variables["LD_LIBRARY_PATH"] += f":{NEW_TOOLS}/lib"
        return working_clock(variables) | {"XDG_DATA_DIRS": NEW_TOOLS / "share"}


class OnPretendingDriver(TimingTest):
    def driver(self):
        return pretending_driver(valid_bits=36)

    def test_two_queues_on_a_clock_that_wraps(self):
        timings = self.timed(scene("queues", FRAMES))
        self.assertEqual(timings.commands, {"light": FRAMES, "heavy": FRAMES})
        self.assertEqual({time["nanoseconds"] / time["commands"] for time in timings.of("time")}, {4000})

    def test_each_view_has_its_own_queries(self):
        """With two views, each of two differences spans two queries."""
        for name, light in (("multiview", 4000), ("secondary-draws", 4000), ("dynamic-multiview", 16000)):
            with self.subTest(name):
                self.assertEqual(self.timed(scene(name, 1)).nanoseconds, {"light": light, "heavy": 16000})

    def test_simultaneous_use_with_two_queues_is_counted(self):
        timings = self.timed(scene("simultaneous", 1))
        self.assertEqual((timings.commands, timings.untimed), ({}, {SIMULTANEOUS: 8}))

    def test_queue_without_timestamps_is_counted(self):
        timings = self.timed(scene("compute", 2), PRETEND_BITS=0)
        self.assertEqual((timings.commands, timings.untimed), ({}, {"the queue has no timestamps": 4}))

    def test_driver_statistics(self):
        statistics = self.timed(scene("compute", 1), "--live-passes", "none").of("statistic")
        figures = [(record["executable"], record["name"], record["value"]) for record in statistics]
        self.assertEqual(figures, [("Kernel", "Registers", "42")] * 4)


class Endings(SceneTest):
    def driver(self):
        return drivers.lavapipe()

    def start(self, *command):
        self.path = self.folder / "timing"
        self.path.unlink(missing_ok=True)
        words = [str(word) for word in (VKHONE, "run", "--timing", self.path, "--", *command)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(words, env=self.variables(), start_new_session=True, **pipes)

    def test_exit_without_destroying_the_device(self):
        for ending, frames in (("exit", 3000), ("_exit", 20)):
            with self.subTest(ending), self.start(*scene("light-only", frames, ending)) as process:
                self.assertEqual(process.wait(), 0)
                self.assertEqual(Timings(self.path).commands, {"light": frames})

    def test_ctrl_c(self):
        with self.start(*scene("light-only", 20, "pause")) as process:
            process.stdout.readline()
            os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(Timings(self.path).commands, {"light": 20})

    @unittest.skipIf(os.environ.get("VKHONE_SANITIZE"), "sanitizers hold on to freed memory")
    def test_a_long_run_takes_no_more_memory_and_few_more_records(self):
        peaks = []
        for frames in (1000, 21000):
            with self.start(*scene("light-only", frames)) as process:
                peaks.append(os.wait4(process.pid, 0)[2].ru_maxrss)
        self.assertLess(peaks[-1] - peaks[0], 1000, "KiB")
        self.assertLess(len(Timings(self.path).of("time")), 2000)


if __name__ == "__main__":
    unittest.main()
