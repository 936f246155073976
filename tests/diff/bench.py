"""Times `vkhone diff` against spirv-diff on growing modules, each compared with an edited copy.

Run it with tests/ on PYTHONPATH and VKHONE_BUILD set. Times are CPU seconds.
"""

import os
import resource
import subprocess
from random import Random

from assembly import assemble, parse, rearranged, unparse

from support.growth import grow
from support.harness import VKHONE, run, scratch, tool

SIZES = {"straight": 7500, "calls": 6500, "live": 2500}  # each makes about 1 MB
PEER_SECONDS = 10
PEER_BYTES = 2 << 30


def limit():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (PEER_SECONDS, PEER_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))


def seconds(*command, status):
    """None unless the command exits with `status`."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=limit)
    _, ending, usage = os.wait4(child.pid, 0)
    return usage.ru_utime + usage.ru_stime if os.waitstatus_to_exitcode(ending) == status else None


def edited_copy(module):
    random = Random(0)
    lines = parse(run(VKHONE, "dis", module).stdout)
    for line in random.sample([line for line in lines if "OpIAdd" in line], 20):
        line[line.index("OpIAdd")] = "OpISub"
    return assemble(unparse(rearranged(lines, random)), module.with_suffix(".new"), "1.5")


with scratch() as folder:
    for shape, size in SIZES.items():
        for n in size // 16, size // 4, size:
            old = grow(shape, n, folder)
            new = edited_copy(old)
            ours = seconds(VKHONE, "diff", old, new, status=1)
            theirs = seconds(tool("spirv-diff"), old, new, status=0)
            peer = f"takes {theirs / ours:.1f} times as long" if theirs else "fails or exceeds its limits"
            print(f"{shape:8} {old.stat().st_size >> 10:5} KiB: {ours:.3f} s; spirv-diff {peer}", flush=True)
