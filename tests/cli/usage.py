"""Help, wrong usage, and that the manual, the man page and the completions know every command and option."""

import re
import shutil

from support.commands import CommandTest, main
from support.harness import BUILD, SOURCE, tool


class Usage(CommandTest):
    def setUp(self):
        super().setUp()
        self.commands = re.findall(r"(?m)^  (\w+) ", self.vkhone("--help").stdout)

    def options_of(self, command):
        options = self.vkhone(command, "--help").stdout.split("\nOptions:\n")[1]
        return re.findall(r"(?m)^  (?:-\w, )?(-[-\w]+)", options)

    def test_every_command_has_help_and_refuses_an_unknown_option(self):
        self.assertLessEqual(
            {"run", "opt", "bisect", "rules", "cache", "passes", "doctor"}, set(self.commands)
        )
        for command in self.commands:
            self.assertRegex(self.vkhone(command, "--help").stdout, f"^Usage: vkhone {command}")
            self.assertIn("--nonsense", self.vkhone(command, "--nonsense", status=2).stderr)

    def test_wrong_usage(self):
        complaints = {
            "": "Usage",
            "otp": "nearest is 'opt'",
            "run": "name the program",
            "run --cache-dri x -- true": "nearest is '--cache-dir'",
            "run --passes -- true": "needs a value",
            "run --passes inlin -- true": "nearest is 'inline'",
            "run --log loud -- true": "off, error, warn",
            "run --qui -- true": "unknown option '--qui' (the nearest is '--quiet')",
            "run --pass=size -- true": "nearest is '--passes'",
            "run --pass": "nearest is '--passes'",
            "run -qh true": "unknown option '-qh'",
            "run --passes": "needs a value",
            "opt a.spv -o": "-o needs a value",
            "opt a.spv --outp b": "unknown option '--outp'",
            "opt a.spv -o b -strip-debug": "nearest is '--strip-debug'",
            "opt a.spv -o b -Ox": "unknown option '-Ox'",
            "run --quiet=1 -- true": "takes no value",
            "opt a.spv": "-o FILE or --out-dir",
            "opt a.spv b.spv -o c": "one input",
            "opt a/x.spv b/x.spv --out-dir d": "both be written",
            "opt a.spv -o b -j many": "whole number",
            "opt a.spv -o b --spec 1": "ID=VALUE",
            "opt a.spv -o b --spec 1=yes": "ID=VALUE",
            "opt a.spv -o b --target-env=opencl2.0": "vulkan1.0",
            "opt a.spv -o b --loop-tiling=3": "no such pass",
            "opt a.spv -o b --legalize-hlsl": "does not support",
            "cache": "stats clear",
            "rules check": "name the files",
            "passes inlin": "nearest is 'inline'",
            "bisect --repeat 0 -- true": "whole number",
        }
        for arguments, complaint in complaints.items():
            done = self.vkhone(*arguments.split(), status=2)
            self.assertIn(complaint, done.stderr)
            self.assertEqual(done.stdout, "")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_passes(self):
        listing = self.vkhone("passes").stdout
        for name in re.findall(r'(?m)^PASS\(\w+, "(.*?)"', (SOURCE / "src/passes/passes.def").read_text()):
            self.assertRegex(listing, rf"\n  {name}\b")
        self.assertEqual(self.vkhone("passes", "size,none,precise=a,fold").stdout, "fold\nprecise=a\n")
        self.assertEqual(self.vkhone("passes", "precise=a, fold, precise = b").stdout, "fold\nprecise=a+b\n")

    def test_documents_know_every_option(self):
        manual = "".join(page.read_text() for page in SOURCE.glob("docs/*.md"))
        page = (BUILD / "share/man/man1/vkhone.1").read_text().replace("\\-", "-")
        for command in self.commands:
            self.assertIn(f"vkhone {command}", manual)
            for option in set(self.options_of(command)) - {"--help"}:
                self.assertIn(option, page.split(f".SS {command}\n")[1].split(".SS")[0])
                setting = f"`{option[2:].replace('-', '_')}`"
                self.assertTrue(option in manual or setting in manual, f"docs/ lacks {command} {option}")

    def test_man_page_is_well_formed(self):
        self.assertEqual(
            self.run_program(tool("groff"), "-man", "-wall", "-z", BUILD / "share/man/man1/vkhone.1").stderr,
            "",
        )

    def test_bash_completes(self):
        def complete(*words):
            script = 'source "$0"; COMP_WORDS=(vkhone "$@"); COMP_CWORD=$#; _vkhone; echo "${COMPREPLY[@]}"'
            file = BUILD / "share/bash-completion/completions/vkhone"
            return self.run_program(tool("bash"), "-c", script, file, *words).stdout.split()

        self.assertEqual(complete("bi"), ["bisect"])
        self.assertEqual(complete("cache", ""), ["stats", "clear"])
        self.assertEqual(complete("run", "--passes", "default,-unro"), ["default,-unroll"])
        self.assertEqual(complete("run", "--passes", "default,loop-hint", "=", "d"), ["dont-unroll"])
        modes = complete("opt", "--passes", "float-controls", "=", "DenormPreserve16+RoundingModeRTE1")
        self.assertEqual(modes, ["DenormPreserve16+RoundingModeRTE16"])
        self.assertEqual(complete("run", "--log", "=", "d"), ["debug"])
        self.assertEqual(complete("run", "--", "program", "--"), [])
        for command in self.commands:
            self.assertEqual(complete(command, "-"), self.options_of(command))

    def test_other_shells_accept_their_completions(self):
        scripts = {"zsh": "zsh/site-functions/_vkhone", "fish": "fish/vendor_completions.d/vkhone.fish"}
        shells = list(filter(shutil.which, scripts))
        if not shells:
            self.skipTest("neither zsh nor fish is installed")
        for shell in shells:
            self.run_program(shell, "-n", BUILD / "share" / scripts[shell])


if __name__ == "__main__":
    main()
