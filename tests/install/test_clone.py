"""The last commit, cloned and built by clang with no tests and none of their tools, is the same product."""

import re

from install.installed import check_ffmpeg, check_files, check_symbols
from support.harness import SOURCE, Skip, check_all, require, run, scratch, tool

TEST_TOOLS = r"^_?(?:python|glslang|spirv_as|cmocka|cmake_cxx_compiler).*"


def clone():
    if not (SOURCE / ".git").exists():
        raise Skip("this is not a git checkout")
    with scratch() as folder:
        source, build, prefix = folder / "the source", folder / "build", folder / "the prefix"
        run(tool("git"), "clone", "--depth=1", SOURCE.as_uri(), source)
        # Unoptimized, it builds in a third of the time.
        options = (f"-DCMAKE_C_COMPILER={tool('clang')}", "-DCMAKE_BUILD_TYPE=None", "-DVKHONE_WERROR=ON")
        run("cmake", "-S", source, "-B", build, "-DBUILD_TESTING=OFF", *options)
        needless = re.findall(
            TEST_TOOLS, (build / "CMakeCache.txt").read_text(), re.MULTILINE | re.IGNORECASE
        )
        require(not needless, f"it looks for {needless}")
        run("cmake", "--build", build, "-j2", timeout=500)
        run("cmake", "--install", build, "--prefix", prefix)
        run("rm", "-rf", source, build)
        for check in (check_files, check_symbols, check_ffmpeg):
            check(prefix)


check_all({"clone": clone})
