"""Usage: test_musl.py PACKAGES CMAKE_OPTION...

The last commit, cloned and built for musl with no tests and none of their tools, is the same product.
Debian has no loader or driver to run its layer on.
"""

import re
import sys
from functools import partial

from install.installed import check_files
from ports.port import check_same_output
from support.harness import SOURCE, Skip, check_all, require, run, scratch, tool

TEST_TOOLS = r"^_?(?:python|glslang|spirv_as|cmocka|cmake_cxx_compiler).*"


def clone():
    if not (SOURCE / ".git").exists():
        raise Skip("this is not a git checkout")
    with scratch() as folder:
        source, build, prefix = folder / "the source", folder / "build", folder / "the prefix"
        run(tool("git"), "clone", "--depth=1", SOURCE.as_uri(), source)
        # Unoptimized, it builds in a third of the time.
        options = (f"-DCMAKE_C_COMPILER={tool('musl-gcc')}", "-DCMAKE_BUILD_TYPE=None", *sys.argv[2:])
        run("cmake", "-S", source, "-B", build, *options)
        needless = re.findall(
            TEST_TOOLS, (build / "CMakeCache.txt").read_text(), re.MULTILINE | re.IGNORECASE
        )
        require(not needless, f"it looks for {needless}")
        run("cmake", "--build", build, "-j2", timeout=500)
        run("cmake", "--install", build, "--prefix", prefix)
        run("rm", "-rf", source, build)
        check_files(prefix)
        return check_same_output(partial(run, prefix / "bin/vkhone"))


check_all({"clone": clone})
