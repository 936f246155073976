"""The watchdog, with a shader that never ends."""

import json
import subprocess
import time

from ab.playing import working_clock
from diagnosis.answering import FRAMES
from support import drivers
from support.commands import WORKLOAD, CommandTest, main
from support.harness import VKHONE, environment

# Lavapipe cuts a loop short after 65,535 rounds, so there it takes very many workgroups to hang.
FOREVER = "while (atomicOr(data[1], 0u) == 0u) atomicAdd(data[2], 1u);"


class Watchdog(CommandTest):
    def setUp(self):
        super().setUp()
        self.variables["LP_NUM_THREADS"] = 1

    def program(self, hanging):
        self.hanging = self.kernel(hanging, FOREVER)
        before, after = (self.kernel(name, f"data[0] = {len(name)};").name for name in ("before", "after"))
        return ("--report", "report", "--", FRAMES, "once", "screen", before, self.hanging.name, after)

    def alarms(self):
        report = self.folder / "report"
        lines = report.read_text().splitlines() if report.exists() else []
        return [json.loads(line) for line in lines if '"event":"watchdog"' in line]

    def hang(self, program, seconds):
        (self.folder / "report").unlink(missing_ok=True)
        command = [str(word) for word in (VKHONE, "run", "--watchdog", seconds, *program)]
        options = {"cwd": self.folder, "env": environment(**self.variables), "text": True}
        with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as game:
            while game.poll() is None and not self.alarms():
                time.sleep(0.02)
            game.terminate()
            said = game.stderr.read()
        (alarm,) = self.alarms()
        self.assertEqual((alarm["cause"], alarm["submission"]), ("timeout", 1))
        self.assertIn(f"watchdog: submission 1 has not finished within {seconds * 1000:.0f} ms", said)
        return alarm["pipelines"], said

    def check_hang(self, hanging):
        program = self.program(hanging)
        for seconds in (0.25, 2, 16):  # a busy machine may still be at the first pipeline
            pipelines, said = self.hang(program, seconds)
            if pipelines[0]["name"] == self.hanging.name:
                break
        states = [(pipeline["name"], pipeline["state"]) for pipeline in pipelines]
        self.assertEqual(states, [(self.hanging.name, "running"), ("after.comp.spv", "waiting")])
        shader = self.hash_of(self.hanging)
        self.assertEqual(pipelines[0]["shaders"], [{"stage": "compute", "hash": shader}])
        self.assertIn(f"running: '{self.hanging.name}', compute {shader}", said)

    def test_a_hang_on_lavapipe(self):
        self.use_driver()
        self.check_hang("wide")

    def test_a_hang_on_swiftshader(self):
        self.variables |= drivers.swiftshader()
        self.check_hang("single")

    def test_a_lost_device_is_reported_before_the_program_dies(self):
        self.variables |= working_clock(drivers.lavapipe()) | {"PRETEND_LOSS": 1}
        said = self.vkhone("run", "--watchdog", "1000", *self.program("wide"), status=None).stderr
        self.assertRegex(said, rf"(?s)the device is lost.*{self.hash_of(self.hanging)}.*vkQueueWaitIdle")
        (alarm,) = self.alarms()
        self.assertEqual(alarm["cause"], "device_lost")
        self.assertIn(self.hanging.name, [pipeline["name"] for pipeline in alarm["pipelines"]])

    def test_a_bad_time_is_refused(self):
        for time_text in ("soon", "-1", ".", "2 min"):
            said = self.vkhone("run", "--watchdog", time_text, "--", WORKLOAD, status=2).stderr
            self.assertIn("is not a time", said)


if __name__ == "__main__":
    main()
