"""scripts/check-layout passes a tree in good shape, and names each kind of fault."""

import subprocess
import sys

from support.harness import SOURCE, require, scratch

GOOD = {
    "src/base/a.h": "#include <stdint.h>",
    "src/os/a.h": "",
    "src/os/posix/a.h": "#include <unistd.h>",
    "src/opt/walk/a.h": '#include "base/a.h"',
    "layer/core/a.h": '#include "os/a.h"',
    "layer/timing/a.h": '#include "core/a.h"',
}
FAULTS = {
    "src/base may not use src/opt": {"src/base/b.c": '#include "opt/walk/a.h"'},
    "src/opt may not use src/os": {"src/opt/b.c": '#include "os/a.h"'},
    "src/host may not use src/os/posix": {"src/host/b.c": '#include "os/posix/a.h"'},
    "layer/core may not use layer/timing": {"layer/core/b.c": '#include "../timing/a.h"'},
    "only src/os may use <pthread.h>": {"layer/b.c": "#include <pthread.h>"},
    "only src/os may use getenv": {"src/cli/b.c": 'char *home = getenv("HOME");'},
    "only src/os may use _GNU_SOURCE": {"src/cli/b.c": "#define _GNU_SOURCE"},
    "headers include each other": {"src/opt/b.h": '#include "c.h"', "src/opt/c.h": '#include "b.h"'},
    "src/ir: holds 23": {f"src/ir/{number}.c": "" for number in range(23)},
}


def check(files):
    with scratch() as root:
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        command = (sys.executable, SOURCE / "scripts/check-layout", root)
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode, result.stderr


require(check(GOOD) == (0, ""), "a good tree fails")
for message, files in FAULTS.items():
    status, said = check(GOOD | files)
    require(status == 1 and message in said and said.count("\n") == 1, f"expected '{message}', not '{said}'")
