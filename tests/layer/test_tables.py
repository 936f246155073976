"""The generated sizes of structs are those that a compiler finds in Vulkan's own headers."""

import platform
import re
from functools import partial
from pathlib import Path

from support.harness import NEW_TOOLS, SOURCE, Skip, check_all, require, run

ROWS = re.findall(r"^STRUCT\((.*)\)$", (SOURCE / "layer/core/support/struct_sizes.def").read_text(), re.M)
ABIS = (("-m64",), ("-m32", "-malign-double"), ("-m32",))  # in the order of the table's columns


def compare(prefix):
    header = prefix and prefix / "include/vulkan/vulkan_core.h"
    if not header or not header.exists() or platform.machine() != "x86_64":
        raise Skip("needs these headers, and a compiler for x86")
    declared = set(re.findall(r"^typedef struct (\w+) \{", header.read_text(), re.M))
    rows = [row for row in (row.split(", ") for row in ROWS) if row[0] in declared]
    require(len(rows) > 300, f"only {len(rows)} structs are in both")
    for column, options in enumerate(ABIS):
        checks = [f'_Static_assert(sizeof({name}) == {sizes[column]}, "{name}");' for name, _, *sizes in rows]
        text = "\n".join([f'#include "{header}"', *checks])
        run("cc", *options, "-ffreestanding", "-fsyntax-only", f"-I{prefix}/include", "-xc", "-", input=text)
    return f"{len(rows)} structs"


check_all({"system": partial(compare, Path("/usr")), "current": partial(compare, NEW_TOOLS)})
