"""Each setting, from each of its sources."""

import codecs
import json
import shutil
import unittest

from layer.launching import LayerTest, shader
from support.harness import run, tool

MODULE = ("module", shader("plain.comp"))
FILE = "vk_layer_settings.txt"


class Sources(LayerTest):
    def passes(self, *options, **variables):
        self.stderr = self.launch(*options, *MODULE, **variables).stderr
        return self.field("passes", "instance")[0]

    def write(self, folder, text):
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        (self.folder / folder / FILE).write_bytes(text if isinstance(text, bytes) else text.encode())

    def test_precedence(self):
        given = ("-s", "passes=fold", "-s", "passes=cse")
        self.assertEqual(self.passes(), "default")
        self.assertEqual(self.passes(*given), "fold")
        self.write(".", "hone_optimizer.passes = cse\nhone_optimizer.passes = dce\n")
        self.assertEqual(self.passes(*given), "dce")
        self.write("named", "hone_optimizer.passes = inline\n")
        for path in ("named", f"named/{FILE}"):
            self.assertEqual(self.passes(*given, VK_LAYER_SETTINGS_PATH=path), "inline")
        self.write(".local/share/vulkan/settings.d", "hone_optimizer.passes = promote\n")
        self.assertEqual(self.passes(*given, VK_LAYER_SETTINGS_PATH="named", VK_HONE_PASSES=""), "promote")
        variables = {}
        for prefix, value in [
            ("VK", "fold"),
            ("VK_OPTIMIZER", "cse"),
            ("VK_HONE_OPTIMIZER", "dce"),
            ("VK_HONE", "size"),
        ]:
            variables[f"{prefix}_PASSES"] = value
            self.assertEqual(self.passes(*given, **variables), value)

    def test_files_as_people_save_them(self):
        clean = "# vkhone\nkhronos_validation.enables = anything\nhone_optimizer.passes = fold,dce\n"
        only_line = clean.splitlines()[-1]
        variants = [
            clean.replace("\n", "\r\n"),
            clean.replace("\n", "\r"),
            codecs.BOM_UTF8 + only_line.encode(),
            clean.replace("\n", "\r\n").encode("utf-16"),
            codecs.BOM_UTF16_BE + clean.encode("utf-16-be"),
            f"# r\xe9glages\n{clean}".encode("cp1252"),
            '\t HONE_Optimizer.Passes=\t"fold,dce"  # why\n',
        ]
        for variant in variants:
            with self.subTest(variant):
                self.write(".", variant)
                self.assertEqual((self.passes(), self.stderr), ("fold,dce", ""))

    def test_a_fault_in_the_file_names_its_line(self):
        self.write(
            ".", "\nhone_optimizer.pases = dce\nhone_optimizer.log info\nhone_optimizer.passes = cse\n"
        )
        self.assertEqual(self.passes(), "cse")
        typo, broken = self.stderr.splitlines()
        self.assertRegex(typo, f"{FILE}:2: .*'pases'.*nearest is 'passes'")
        self.assertIn(f"{FILE}:3: ", broken)

    def test_a_misspelt_variable_gets_one_warning(self):
        for name in ("VK_HONE_PASES", "VK_HONE_OPTIMIZER_PASES"):
            self.assertEqual(self.passes(**{name: "dce"}, VK_HONE_OPTIMIZER_LOG="warn"), "default")
            (warning,) = self.stderr.splitlines()
            self.assertRegex(warning, f"{name}: .*nearest is 'passes'")

    def test_a_list_that_starts_with_a_removal_gets_a_hint(self):
        self.assertEqual(self.passes(VK_HONE_PASSES="-unroll"), "-unroll")
        self.assertIn("try 'default,-unroll'", self.stderr)

    def test_a_bad_value_gets_one_warning_and_the_default(self):
        cases = [("PASSES", "default,flod", "compact"), ("LOG", "loud", "debug")]
        cases += [("CACHE_SIZE", size, "500M") for size in ("-1", "1X", "1.5", "G", "99999999999T")]
        for key, value, choice in cases:
            with self.subTest(value):
                self.assertEqual(self.passes(**{f"VK_HONE_{key}": value}), "default")
                (warning,) = self.stderr.splitlines()
                for part in (f"VK_HONE_{key}", value.split(",")[-1], choice):
                    self.assertIn(part, warning)
                self.assertIn(self.field("cache"), (["hit"], ["miss"]))


class Effects(LayerTest):
    def test_the_cache_serves_the_next_run(self):
        for expected, variables in [
            ("off", {"VK_HONE_CACHE_SIZE": "0"}),
            ("miss", {}),
            ("hit", {"VK_HONE_CACHE_SIZE": "1.5 GiB"}),
            ("miss", {"VK_HONE_PASSES": "size"}),
            ("off", {"VK_HONE_CACHE_SIZE": "0"}),
            ("miss", {"XDG_CACHE_HOME": self.folder / "elsewhere"}),
            ("hit", {"VK_HONE_CACHE_DIR": "~/elsewhere/vkhone"}),
        ]:
            done = self.launch(**variables)
            self.assertEqual((self.field("cache"), done.stderr), ([expected], ""))

    def test_an_unusable_place_costs_one_warning(self):
        (self.folder / "file").touch()
        for key in ("CACHE_DIR", "DUMP_DIR", "REPLACE_DIR", "REPORT"):
            (warning,) = self.launch(**{f"VK_HONE_{key}": "file/below"}).stderr.splitlines()
            self.assertIn("file/below", warning)

    def test_dumps_are_named_by_the_hash_and_can_replace(self):
        self.launch("-s", "dump_dir=a/dump", *MODULE)
        (record,) = self.records()
        self.assertEqual(record["hash"], run(tool("xxh128sum"), MODULE[1]).stdout.split()[0])
        given, sent = (self.folder / f"a/dump/{record['hash']}{end}" for end in (".spv", ".out.spv"))
        self.assertEqual(given.read_bytes(), MODULE[1].read_bytes())
        self.assertEqual(
            (record["bytes_in"], record["bytes_out"]), (given.stat().st_size, sent.stat().st_size)
        )

        shutil.copy(shader("offset.comp"), given)
        self.launch(VK_HONE_REPLACE_DIR="a/dump", VK_HONE_DUMP_DIR="second")
        self.assertEqual(self.field("result"), ["replaced"])
        self.assertEqual((self.folder / "second" / sent.name).read_bytes(), given.read_bytes())

    def test_none_forwards_the_applications_bytes(self):
        self.launch(VK_HONE_PASSES="none", VK_HONE_DUMP_DIR=".")
        (sent,) = self.folder.glob("*.out.spv")
        self.assertEqual(sent.read_bytes(), MODULE[1].read_bytes())

    def test_the_log_goes_to_standard_error(self):
        done = self.launch(VK_HONE_LOG="INFO")
        self.assertEqual(done.stdout, "")
        self.assertIn(self.field("hash")[0], done.stderr)
        self.assertIn("'?[2J?2J' is not", self.launch(VK_HONE_LOG="\x1b[2J\x9b2J").stderr)
        self.assertEqual(self.launch(VK_HONE_LOG="off", VK_HONE_PASSES="flod").stderr, "")

    def test_a_dash_sends_records_to_standard_error(self):
        done = self.launch(VK_HONE_REPORT="-", VK_HONE_CACHE_SIZE=0)
        events = [json.loads(line)["event"] for line in done.stderr.splitlines()]
        self.assertEqual((events, done.stdout), (["instance", "device", "shader"], ""))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_run_report_is_a_second_one(self):
        self.launch(VKHONE_RUN_REPORT=self.folder / "run")
        self.assertEqual((self.folder / "run").read_text(), self.report.read_text())
        self.assertEqual(self.field("driver", "device"), ["MESA_RADV"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
