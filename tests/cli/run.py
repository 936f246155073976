"""`vkhone run` and `vkhone cache`."""

import json
import signal
import subprocess

from support.commands import WORKLOAD, CommandTest, main
from support.harness import BUILD, VKHONE, environment, shader_records


class Run(CommandTest):
    def test_exits_as_the_program_did(self):
        self.vkhone("run", "--", "sh", "-c", "exit 42", status=42)
        self.vkhone("run", "--", "sh", "-c", "kill $$", status=-signal.SIGTERM)
        self.assertIn("cannot run ./absent", self.vkhone("run", "./absent", status=127).stderr)
        self.vkhone("run", self.write("plain", ""), status=126)

    def test_streams_and_arguments_are_the_program_s(self):
        done = self.vkhone("run", "sh", "-c", 'cat; echo "$@"', "sh", "--help", "a  b", input="in ")
        self.assertEqual(done.stdout, "in --help a  b\n")

    def test_a_signal_is_passed_on_and_nothing_is_left_behind(self):
        script = "trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done"
        command = [VKHONE, "run", "--", "sh", "-c", script]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, env=environment(TMPDIR=self.folder)
        ) as process:
            process.stdout.readline()
            process.terminate()
            self.assertEqual(process.wait(timeout=60), 7)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_game_that_outlives_its_launcher_is_waited_for(self):
        self.use_driver()
        game = f"while kill -0 $$; do sleep 0.01; done; {WORKLOAD} dispatch {self.kernel('a', '')}"
        said = self.vkhone("run", "sh", "-c", f'setsid sh -c "{game}" & exit 5', status=5).stderr
        self.assertIn("1 shader: 1 optimized", said)

    def test_a_daemon_is_ended(self):
        self.use_driver()
        script = f"setsid sleep 600 & {WORKLOAD} dispatch {self.kernel('a', '')}"
        self.assertIn("ending 1 process that sh left behind", self.vkhone("run", "sh", "-c", script).stderr)

    def test_an_alarm_is_the_program_s_to_handle(self):
        script = "trap 'exit 7' ALRM; kill -ALRM $PPID; while :; do sleep 0.05; done"
        self.vkhone("run", "sh", "-c", script, status=7)

    def test_the_report_can_go_to_standard_output(self):
        self.use_driver()
        script = f"{WORKLOAD} dispatch {self.kernel('a', '')} >/dev/null; echo last"
        first, *lines = self.vkhone("run", "--report", "-", "sh", "-c", script).stdout.splitlines()
        self.assertEqual(first, "last")
        self.assertEqual([json.loads(line)["event"] for line in lines], ["instance", "device", "shader"])
        self.assertFalse((self.folder / "-").exists())

    def test_an_outer_run_sees_what_an_inner_one_did(self):
        self.use_driver()
        said = self.vkhone("run", VKHONE, "run", "-q", WORKLOAD, "dispatch", self.kernel("a", "")).stderr
        self.assertIn("1 shader: 1 optimized", said)

    def test_says_when_the_layer_never_loaded(self):
        self.assertIn("never loaded: true made no Vulkan instance", self.vkhone("run", "true").stderr)
        self.use_driver()
        done = self.vkhone(
            "run", WORKLOAD, "dispatch", self.kernel("a", ""), variables={"DISABLE_VKHONE": "1"}
        )
        self.assertIn("never loaded, because DISABLE_VKHONE is set", done.stderr)

    def test_its_own_layer_beats_another_that_is_installed(self):
        self.use_driver()
        name = "vulkan/implicit_layer.d/VkLayer_hone_optimizer.json"
        other = (BUILD / "share" / name).read_text().replace("libVkLayer", "absent")
        for place in ("xdg_data_home", "xdg_data_dirs"):
            self.write(f"{place}/{name}", other)
        self.assertIn("1 optimized", self.vkhone("run", WORKLOAD, "dispatch", self.kernel("a", "")).stderr)

    def test_summary_and_cache(self):
        self.use_driver()
        module = self.kernel("a", "data[0] = 5;")
        program = ("--", "sh", "-c", f"cd /; {WORKLOAD} dispatch {module}; {WORKLOAD} dispatch {module}")
        said = self.vkhone("run", "--report", "report", "--cache-dir=cache", *program).stderr
        records = shader_records(self.folder / "report")
        self.assertIn("2 shaders: 1 optimized, 1 cached, 0 skipped", said)
        self.assertIn(f"{2 * module.stat().st_size} bytes in, {2 * records[0]['bytes_out']} bytes out", said)

        said = self.vkhone("run", "--passes", "none", *program, variables={"VK_HONE_PASSES": "size"}).stderr
        self.assertIn(f"skipped 1 shader ({records[0]['hash'][:8]}): ", said)
        self.assertNotIn("vkhone:", self.vkhone("run", "-q", *program).stderr)

        kept = self.write("cache/notes.txt", "")
        self.assertIn(
            "entries: 1\n", self.vkhone("cache", "stats", variables={"VK_HONE_CACHE_DIR": "cache"}).stdout
        )
        self.assertIn("removed 1 entry", self.vkhone("cache", "clear", "--cache-dir", "cache").stdout)
        self.assertIn("entries: 0\n", self.vkhone("cache", "stats", "--cache-dir", "cache").stdout)
        self.assertTrue(kept.exists())


if __name__ == "__main__":
    main()
