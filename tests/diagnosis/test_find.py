"""`vkhone find` on a program that shows its frames in a file, answered by looking at that."""

import array
import time

from diagnosis.answering import FRAMES, converse
from support.commands import WORKLOAD, CommandTest, main
from support.harness import environment

THINGS = 5
COPY = "for (int i = 0; i < 16; i++) data[16 + i] = data[i];"


class Find(CommandTest):
    def setUp(self):
        super().setUp()
        self.use_driver()

    def search(self, recording, thing):
        self.modules = [self.kernel(f"thing{i}", f"data[{i}] = 0x77;").name for i in range(THINGS)]
        copy = self.kernel("copy", COPY).name
        screen = self.folder / "screen"

        def answer(_):
            while not screen.exists():
                time.sleep(0.01)
            return "y" if array.array("I", screen.read_bytes())[thing] else "n"

        # The copy's shader is also the first to be used, as a general blit is.
        program = (FRAMES, recording, screen, copy, *self.modules, copy)
        options = {"cwd": self.folder, "env": environment(**self.variables)}
        done = converse(("-o", "out/found.rules", "--", *program), answer, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(f"in '{self.modules[thing]}'", done.stderr)
        self.assertLessEqual(done.stderr.count("still there?"), 4)
        return done

    def test_commands_that_are_recorded_once(self):
        done = self.search("once", 4)
        module = self.folder / self.modules[4]
        self.assertEqual((self.folder / f"out/{self.hash_of(module)}.spv").read_bytes(), module.read_bytes())
        self.assertEqual((self.folder / "out/found.rules").read_text(), done.stdout)

        self.write(
            "any.rules", done.stdout.replace("\napplication =", "\n#").replace("\nexecutable =", "\n#")
        )
        for rules, word in (("out/found.rules", 0x77), ("any.rules", 4)):
            words = self.vkhone("run", "--rules", rules, "--", WORKLOAD, "dispatch", module).stdout.split()
            self.assertEqual(int(words[4], 16), word)

    def test_commands_under_the_programs_own_condition(self):
        self.search("conditional", 1)

    def test_ways_to_end_without_a_result(self):
        cases = (
            ("maybe\r\nN\r\n Q \r\n", ("sleep", 60), ("answer y for yes", "was given up")),
            ("", ("sleep", 60), ("the input ended",)),
            ("yes\n", ("true",), ("true ended before the search did", "the layer never loaded")),
            ("", ("./absent",), ("cannot run ./absent",)),
        )
        for answers, program, messages in cases:
            said = self.vkhone("find", "--", *program, input=answers, status=1).stderr
            for message in messages:
                self.assertIn(message, said)


if __name__ == "__main__":
    main()
