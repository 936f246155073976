"""vkhone tune, on a program whose shader is made twenty times slower or not, by the passes that it gets."""

import configparser
import os
import re
import shlex
import signal
import struct
import subprocess
import unittest

from ab.playing import HERE, SceneTest, read_records, replacements, scene, shader_hash
from support.harness import BUILD, VKHONE

# Asks the layer which rules the shader gets, and slows it down unless their pass lists match $WINNER.
RIGGED = r"""
passes=$(sed -n 's/^passes = //p; s/^freeze = .*/freeze/p' "${VK_HONE_RULES##*:}" | tail -n 1)
echo >>"runs-$passes"
if [ -n "$VK_HONE_SAMPLES_DIR" ]; then exec "$@"; fi
if [ "$passes" = "$WINNER" ] && [ "$(wc -l <"runs-$passes")" = "$STALLED_RUN" ]; then
    echo >stalled
    sleep 100
fi
if [ "$passes" = "$BROKEN" ]; then exit 3; fi
if [ "$passes" != "$WINNER" ] || [ "$(wc -l <"runs-$passes")" -gt "$LUCKY_RUNS" ]; then
    export VK_HONE_REPLACE_DIR=slow
fi
exec "$@"
"""

# Its push constants are worth freezing. The constant is what the clock charges for a dispatch.
COMBINER = (
    BUILD / "bin/vkhone-workload",
    "--cpu",
    "--groups",
    1,
    "--repeats",
    3,
    "--spec",
    "0=1",
    "combiner",
)


# Stands in for the times of two shaders. Under unroll=256 they take 30 and 110 in turn, and otherwise 100.
SEESAW = r"""
"$@" || exit
passes=$(sed -n 's/^passes = //p' "${VK_HONE_RULES##*:}" | tail -n 1)
if [ -z "$VK_HONE_TIMING" ]; then exit; fi
python3 -S - "$passes" "$(wc -l <"runs-$passes")" <<'END'
import json, os, sys
path, is_bold, run = os.environ["VK_HONE_TIMING"], sys.argv[1] == "default,unroll=256", int(sys.argv[2])
records = [record for record in map(json.loads, open(path)) if record["event"] in ("device", "pipeline")]
keys = {record["shaders"][-1]: record["pipeline"] for record in records if "shaders" in record}
for turn, key in enumerate(keys.values(), run):
    time = (30, 110)[turn % 2] if is_bold else 100
    records.append({"event": "time", "pipeline": key, "commands": 1, "nanoseconds": time})
open(path, "w").writelines(json.dumps(record) + "\n" for record in records)
END
"""


def rigged(program=None):
    return ("sh", "-c", RIGGED, "sh", *(program or scene("compute", 2)))


class Tuning(SceneTest):
    def tune(self, winner, *options, broken="", lucky_runs=1000, program=None):
        """Returns the rules. Runs are slow unless the last pass list in their rule file is the winner."""
        slow = replacements(self.folder / "slow", "much-slower")
        combiner = shader_hash(BUILD / "kernels/combiner.spv")
        (slow / f"{combiner}.spv").write_bytes((HERE / "slow-combiner.comp.spv").read_bytes())
        command = rigged(program)
        rigging = {"WINNER": winner, "BROKEN": broken, "LUCKY_RUNS": lucky_runs}
        self.done = self.vkhone("tune", "-o", "out.rules", "--runs", 8, *options, "--", *command, **rigging)
        self.vkhone("rules", "check", "out.rules")
        self.text = (self.folder / "out.rules").read_text()
        rules = configparser.ConfigParser()
        rules.read_string(self.text)
        return [rules[name] for name in rules.sections()]

    def test_a_bold_winner_is_kept_and_its_rule_fires(self):
        (rule,) = self.tune("default,unroll=256", broken="default,-unroll")
        self.assertEqual(rule["passes"], "default,unroll=256")
        self.assertEqual(rule["shader"], shader_hash(HERE / "shaders/work.comp.spv"))
        self.assertLessEqual({"device", "driver", "driver_version", "driver_info"}, set(rule))
        self.assertEqual(float(re.search(r"# speed-up over default: ([\d.]+)x", self.text)[1]), 20)
        self.assertIn("giving up on default,-unroll", self.done.stderr)

        self.vkhone("run", "--rules", "out.rules", "--report", "report", "--", *scene("light-only", 1))
        shaders = [record for record in read_records(self.folder / "report") if record["event"] == "shader"]
        self.assertEqual({tuple(record["rules"]) for record in shaders}, {(rule.name,)})

    def test_learned_values_are_kept_where_they_win(self):
        plain, frozen = self.tune("freeze", "--runs", 4, "--time-limit", 0, program=COMBINER)
        self.assertEqual(frozen["shader"], plain["shader"])
        self.assertEqual(frozen["freeze"].count("push+8="), 3)
        self.assertLessEqual({"device", "driver", "driver_version"}, set(frozen))
        self.assertIn("freeze is faster than default", self.done.stderr)

    def test_learned_values_are_dropped_where_fresh_runs_show_no_gain(self):
        rules = self.tune("freeze", "--runs", 4, "--time-limit", 0, program=COMBINER, lucky_runs=4)
        self.assertEqual(rules, [])
        self.assertIn("confirming", self.done.stderr)

    def test_a_shader_that_the_default_slows_down_is_left_alone(self):
        (rule,) = self.tune("none")
        self.assertEqual(rule["passes"], "none")

    def test_luck_in_the_survey_is_not_kept(self):
        self.assertEqual(self.tune("default,unroll=256", lucky_runs=5), [])
        self.assertIn("confirming", self.done.stderr)

    def test_a_variant_that_changes_no_code_runs_once(self):
        self.tune("default,unroll=256", "--runs", 2)
        self.assertEqual((self.folder / "runs-default,unroll=1024").read_text(), "\n")
        self.assertIn("default,unroll=1024 makes no new code", self.done.stderr)

    def test_the_time_limit_waits_for_enough_runs_to_confirm_a_gain(self):
        replacements(self.folder / "slow", "much-slower")
        options = ("-o", "-", "--warm-up", 0, "--time-limit", 0)
        self.vkhone("tune", *options, "--", *rigged(), WINNER="default,unroll=256", LUCKY_RUNS=4)
        surveyed, confirming = 2, 8
        runs = (self.folder / "runs-default,unroll=256").read_text().count("\n")
        self.assertEqual(runs, surveyed + confirming)

    def test_picks_that_are_too_noisy_alone_are_judged_together(self):
        slow = replacements(self.folder / "slow", "much-slower")
        combiner = shader_hash(BUILD / "kernels/combiner.spv")
        (slow / f"{combiner}.spv").write_bytes((HERE / "slow-combiner.comp.spv").read_bytes())
        both = ("sh", "-c", f'{shlex.join(map(str, scene("light-only", 1)))} && "$@"', "sh", *COMBINER)
        command = (
            "-o",
            "-",
            "--runs",
            2,
            "--warm-up",
            0,
            "--time-limit",
            0,
            "--",
            *rigged(("sh", "-c", SEESAW, "sh", *both)),
        )
        done = self.vkhone("tune", *command, WINNER="default,unroll=256", LUCKY_RUNS=1000)
        self.assertEqual(done.stdout.count("over default together with other shaders: 1.429x"), 2)

    def interrupted(self, run):
        """Presses Ctrl-C in that run of the winner, whose first 2 are the survey's. Returns the messages."""
        replacements(self.folder / "slow", "much-slower")
        os.mkfifo(self.folder / "stalled")
        (self.folder / "out.rules").write_text("# earlier")
        words = (VKHONE, "tune", "-o", "out.rules", "--warm-up", 0, "--time-limit", 0, "--", *rigged())
        variables = self.variables(WINNER="default,unroll=256", LUCKY_RUNS=1000, STALLED_RUN=run)
        options = {"cwd": self.folder, "env": variables, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(list(map(str, words)), **options) as process:
            (self.folder / "stalled").read_text()
            process.send_signal(signal.SIGINT)
            messages = process.stderr.read()
        self.assertEqual(process.returncode, -signal.SIGINT, messages)
        return messages

    def test_ctrl_c_writes_what_is_confirmed(self):
        self.assertIn("unroll=256 is faster than default", self.interrupted(6))
        self.assertIn("passes = default,unroll=256", (self.folder / "out.rules").read_text())

    def test_ctrl_c_names_an_unconfirmed_pick_and_spares_earlier_rules(self):
        self.assertIn("unroll=256 looked promising", self.interrupted(3))
        self.assertEqual((self.folder / "out.rules").read_text(), "# earlier")

    def test_ctrl_c_in_the_first_round(self):
        self.assertIn("interrupted before a gain was confirmed", self.interrupted(1))

    def test_the_fastest_subgroup_size_is_kept(self):
        options = ("--runs", 3, "--warm-up", 0, "--time-limit", 0)
        done = self.vkhone("tune", "-o", "-", *options, "--", *scene("light-only", 2), PRETEND_SUBGROUPS=1)
        shader = shader_hash(HERE / "shaders/work.comp.spv")
        self.assertIn(f"shader = {shader}\nsubgroup_size = 16\n", done.stdout)
        self.assertIn("subgroup_size = 16 is faster than default, 2.00x", done.stderr)

    def test_a_size_that_is_observed_or_required_is_not_on_offer(self):
        def offers(shaders, **variables):
            command = ("run", "--timing", "timing", "--", *scene("light-only", 1, shaders=shaders))
            self.vkhone(*command, PRETEND_SUBGROUPS=1, **variables)
            records = read_records(self.folder / "timing")
            (self.folder / "timing").unlink()
            return [record.get("subgroup_sizes") for record in records if record["event"] == "pipeline"]

        code = (HERE / "shaders/work.comp.spv").read_bytes()
        header, group_non_uniform = code[:20], struct.pack("=HHI", 17, 2, 61)
        (self.folder / "work.comp.spv").write_bytes(header + group_non_uniform + code[20:])
        self.assertEqual(offers("shaders"), [[8, 16], [8, 16]])
        self.assertEqual(offers(self.folder), [None, None])
        self.assertEqual(offers("shaders", HEAVY_SUBGROUP_SIZE=8), [[8, 16], None])

    def test_a_failing_program_leaves_no_file(self):
        self.vkhone("tune", "-o", "out.rules", "--", "false", status=1)
        self.assertFalse((self.folder / "out.rules").exists())
        self.vkhone("tune", "--", "true", status=2)

    def test_the_folder_is_made_before_anything_is_measured(self):
        self.vkhone("tune", "-o", "new/rules.d/out.rules", "--", "false", status=1)
        self.assertTrue((self.folder / "new/rules.d").is_dir())
        self.vkhone("tune", "-o", "/dev/null/out.rules", "--", "touch", "ran", status=1)
        self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
