"""Plays the user of `vkhone find`."""

import subprocess

from support.harness import BUILD, VKHONE

FRAMES = BUILD / "tests/diagnosis/frames"


def converse(arguments, answer, **options):
    """Replies to each question with `answer(question)`. Returns the finished process."""
    command = [str(word) for word in (VKHONE, "find", *arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    said = []
    with subprocess.Popen(command, text=True, bufsize=1, **pipes, **options) as search:
        try:
            for line in search.stderr:
                said.append(line)
                if line.endswith("[y/n/u/q]\n"):
                    print(answer(line), file=search.stdin)
            return subprocess.CompletedProcess(command, search.wait(), search.stdout.read(), "".join(said))
        finally:
            search.terminate()
