"""Times `vkhone diff` against spirv-diff on growing modules, each compared with an edited copy.

Run it with tests/ on PYTHONPATH and VKHONE_BUILD set. Times are CPU seconds.
"""

import os
import resource
import subprocess
from random import Random

from assembly import assemble, edited, parse, rearranged, unparse

from support.growth import grow
from support.harness import VKHONE, run, scratch, tool

SIZES = {"straight": 4000, "calls": 5000, "live": 2000}  # each makes about 1 MB
PEER_SECONDS = 10
PEER_BYTES = 2 << 30


def limit():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (PEER_SECONDS, PEER_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))


def seconds(*command):
    """None if the command ran into a limit."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=limit)
    _, status, usage = os.wait4(child.pid, 0)
    return usage.ru_utime + usage.ru_stime if os.WIFEXITED(status) and os.WEXITSTATUS(status) < 2 else None


def edited_copy(module):
    random = Random(0)
    lines = parse(run(VKHONE, "dis", module).stdout)
    for _ in range(20):
        lines = edited(lines, random)
    return assemble(unparse(rearranged(lines, random)), module.with_suffix(".new"), "1.5")


with scratch() as folder:
    for shape, size in SIZES.items():
        for n in size // 16, size // 4, size:
            old = grow(shape, n, folder)
            new = edited_copy(old)
            ours, theirs = seconds(VKHONE, "diff", old, new), seconds(tool("spirv-diff"), old, new)
            peer = f"takes {theirs / ours:.1f} times as long" if theirs else "exceeds its limits"
            print(f"{shape:8} {old.stat().st_size >> 10:5} KiB: {ours:.3f} s; spirv-diff {peer}", flush=True)
