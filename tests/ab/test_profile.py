"""vkhone profile, and how reports scale, with a clock that counts work or with recorded timings."""

import json
import unittest

from ab.playing import HERE, SceneTest, pretending_driver, read_records, scene, shader_hash

LIGHT, HEAVY = 1000, 3_200_000
REPLAY = ("sh", "-c", 'echo {} >> "$VKHONE_RUN_REPORT"; cat timings >> "$VK_HONE_TIMING"')


def created(key, nanoseconds=1000, **fields):
    stage = {"kind": "compute", "shaders": [f"{key:032x}"], "stages": ["compute"]}
    return {"event": "pipeline", "pipeline": str(key), "nanoseconds": nanoseconds} | stage | fields


def timed(key, commands, nanoseconds, **fields):
    return {"event": "time", "pipeline": str(key), "commands": commands, "nanoseconds": nanoseconds} | fields


class ProfileTest(SceneTest):
    def profile(self, *arguments, **options):
        self.done = self.vkhone("profile", "--json", "out.json", "--html", "out.html", *arguments, **options)
        self.page = (self.folder / "out.html").read_text()
        return json.loads((self.folder / "out.json").read_text())

    def record(self, records):
        (self.folder / "timings").write_text("".join(json.dumps(record) + "\n" for record in records))


class Running(ProfileTest):
    def test_pipelines_come_costliest_first(self):
        report = self.profile("--", *scene("compute", 3), HEAVY_NAME="<b>heavy")
        rows = [(row["name"], row["commands"], row["nanoseconds"]) for row in report["pipelines"]]
        self.assertEqual(rows, [("<b>heavy", 3, 3 * HEAVY), ("light", 3, 3 * LIGHT)])
        self.assertAlmostEqual(report["pipelines"][0]["share"], HEAVY / (HEAVY + LIGHT))
        self.assertEqual(report["nanoseconds"], 3 * (HEAVY + LIGHT))
        self.assertGreater(report["pipelines"][0]["creation_nanoseconds"], 0)
        self.assertRegex(
            self.done.stdout, r"(?s)result \d+.* 9.60 ms +3 +3.20 ms .* compute +\w{8} +<b>heavy\n"
        )
        self.assertIn("&#60;b&#62;heavy", self.page)
        self.assertNotIn("<b>", self.page)

    def test_the_source_file_names_a_pipeline_and_a_dump_is_indexed(self):
        words = ("--dump-dir", "dump", "--", *scene("compute", 2, shaders="with-source"))
        for _ in range(2):
            report = self.profile(*words, HEAVY_NAME="")
        self.assertRegex(report["pipelines"][0]["name"], r"/work\.comp$")
        self.assertEqual(json.loads((self.folder / "dump/profile.json").read_text()), report)
        (entry,) = read_records(self.folder / "dump/index.jsonl")
        self.assertEqual(entry["hash"], shader_hash(HERE / "with-source/work.comp.spv"))
        self.assertEqual(entry["source"], report["pipelines"][0]["name"])
        self.assertEqual(entry["entry_points"], [{"name": "main", "stage": "compute"}])

    def test_passes_stand_in_on_a_tiling_gpu(self):
        report = self.profile("--", *scene("render-pass", 3), PRETEND_TILES=1)
        self.assertEqual(
            (report["by_pass"], report["passes"][0]["nanoseconds"]), (True, report["nanoseconds"])
        )
        self.assertRegex(self.done.stdout, r"100.0% .* render pass with 2 pipelines")

    def test_driver_statistics(self):
        report = self.profile("--", *scene("light-only", 2), **pretending_driver(valid_bits=36))
        figure = {"executable": "Kernel", "name": "Registers", "value": "42"}
        self.assertEqual(report["pipelines"][0]["statistics"], [figure])
        self.assertIn("Kernel: Registers 42", self.done.stdout)

    def test_a_crash_keeps_what_ran(self):
        report = self.profile(
            "--", "sh", "-c", '"$@"; kill -KILL $$', "sh", *scene("light-only", 5, "_exit"), status=1
        )
        self.assertEqual(report["pipelines"][0]["commands"], 5)
        self.assertIn(report["failure"], self.done.stdout)

    def test_json_has_standard_output_to_itself(self):
        done = self.vkhone("profile", "--json", "-", "--", *scene("light-only", 1))
        self.assertTrue(json.loads(done.stdout)["pipelines"][0]["only_first_uses"])

    def test_endless_creations_are_summed(self):
        self.vkhone("run", "--timing", "timings", "--", *scene("remade", 50))
        self.assertLess(len(read_records(self.folder / "timings")), 70)
        self.assertEqual([row["creations"] for row in self.profile("--", *REPLAY)["pipelines"]], [50, 50])

    def test_refusals(self):
        self.assertIn("never loaded", self.vkhone("profile", "--", "true", status=1).stderr)
        self.vkhone("profile", "--html", "absent/out.html", "--", "touch", "ran", status=1)
        self.assertFalse((self.folder / "ran").exists())


class Replaying(ProfileTest):
    def test_names_without_debug_names(self):
        offers = (
            ("a.hlsl", "Blur", "a.hlsl:Blur"),
            ("", "Blur", "Blur"),
            ("a.comp", "main", "a.comp"),
            ("", "main", "compute #3"),
        )
        self.record(
            created(key, sources=[source], entry_points=[entry])
            for key, (source, entry, _) in enumerate(offers)
        )
        names = [row["name"] for row in self.profile("--", *REPLAY)["pipelines"]]
        self.assertEqual(names, [name for *_, name in offers])

    def test_compiling_at_first_use_counts_as_creation(self):
        self.record(
            [
                created(1, 50, shader_names=["late"]),
                timed(1, 1, 9010, first_use=True),
                timed(1, 9, 90),
                created(2, 700, shader_names=["busy"]),
                timed(2, 1, 150, first_use=True),
                timed(2, 9, 900),
                {"event": "creations", "pipeline": "2", "count": 4, "nanoseconds": 100},
            ]
        )
        keys = ("name", "nanoseconds", "first_use_nanoseconds", "creations", "creation_nanoseconds")
        rows = [[row[key] for key in keys] for row in self.profile("--", *REPLAY)["pipelines"]]
        self.assertEqual(rows, [["busy", 1050, 0, 5, 800], ["late", 100, 9000, 1, 50]])
        self.assertRegex(self.done.stdout, r"slowest creations:\n.*\n.* late\n.* busy\n")

    def test_5000_pipelines_give_short_reports(self):
        count, slowed = 5000, 4000
        records = [created(key, shader_names=[f"number {key}."]) for key in range(count)]
        for window in range(4):
            for key in range(count):
                time = 100 * count - 99 * key + window
                twin_time = 2 * time if key == slowed else time // 2
                records.append(timed(key, 1, time, window_nanoseconds=window))
                records.append(timed(key, 1, twin_time, window_nanoseconds=window, twin=True))
        self.record(records)
        self.assertEqual(len(self.profile("--", *REPLAY)["pipelines"]), count)
        self.assertRegex(self.done.stdout, r"9\d\.\d% in 4970 more")
        self.assertLess(len(self.page), 300_000)

        report = self.ab("--live", "--html", "out.html", "--", *REPLAY)
        self.assertAlmostEqual(sum(row["share"] for row in report["pipelines"]), 1)
        self.assertRegex(self.done.stdout, rf"slower .* number {slowed}\.\n *9\d\.\d% in 4964 more")
        self.assertLess((self.folder / "out.html").stat().st_size, 300_000)

    def test_draws_are_checked_against_their_passes(self):
        """Each side has the time of a pass, and of the draw in it."""
        for a, b, by_pass in (
            ((100, 70), (200, 170), False),
            ((100, 95), (160, 100), True),
            ((100, 30), (100, 30), True),
            ((100, 150), (100, 150), True),
        ):
            records = [created(1, kind="graphics"), {"event": "pass", "pass": "p", "pipelines": ["1"]}]
            for window in range(2):
                for twin, (whole, draws) in ((False, a), (True, b)):
                    common = {"commands": 1, "window_nanoseconds": window, "twin": twin}
                    records.append(timed(1, nanoseconds=draws, **common))
                    common |= {"nanoseconds": whole, "draw_nanoseconds": draws}
                    records += [
                        {"event": "pass_time", "pass": "p"} | common,
                        {"event": "submission_time"} | common,
                    ]
            self.record(records)
            with self.subTest((a, b)):
                report = self.ab("--live", "--", *REPLAY)
                self.assertEqual(report["by_pass"], by_pass)
                self.assertAlmostEqual(report["whole"]["speedup"], a[0] / b[0])

    def test_a_costly_pipeline_is_in_the_whole_though_it_ran_seldom(self):
        records = [created(1), created(2)]
        for key, frames, a, b in ((1, 20, 10, 10), (2, 4, 50, 550)):
            for window in range(frames):
                records.append(timed(key, 1, a, window_nanoseconds=window))
                records.append(timed(key, 1, b, window_nanoseconds=window, twin=True))
        self.record(records)
        self.assertAlmostEqual(self.ab("--live", "--", *REPLAY)["whole"]["speedup"], 1 / 6)

    def test_the_columns_agree_with_the_ratio(self):
        """The medians of the sides are 200 and 400, though most pairs show little change."""
        pairs = ((100, 101), (150, 152), (200, 400), (400, 404), (500, 505))
        records = [created(1)]
        for window, (a, b) in enumerate(pairs):
            records += [
                timed(1, 1, a, window_nanoseconds=window),
                timed(1, 1, b, window_nanoseconds=window, twin=True),
            ]
        self.record(records)
        report = self.ab("--live", "--", *REPLAY)
        for row in (report["whole"], *report["pipelines"]):
            self.assertAlmostEqual(row["a"]["nanoseconds"] / row["b"]["nanoseconds"], row["speedup"])


if __name__ == "__main__":
    unittest.main()
