"""What must hold of an installed tree, however it got there."""

import re

from apps.programs import programs
from support.drivers import lavapipe
from support.harness import BUILD, SOURCE, environment, require, run, scratch, shader_records, tool

EXAMPLE = SOURCE / "docs/examples/library"
FILES = (
    "bin/vkhone",
    "include/vkhone.h",
    "lib/libVkLayer_hone_optimizer.so",
    "lib/libvkhone.a",
    "lib/libvkhone.so",
    "lib/libvkhone.so.0",
    "lib/pkgconfig/vkhone.pc",
    "lib/cmake/vkhone/vkhone-config.cmake",
    "share/bash-completion/completions/vkhone",
    "share/vulkan/implicit_layer.d/VkLayer_hone_optimizer.json",
    "share/vulkan/explicit_layer.d/VkLayer_hone_optimizer.json",
    "share/man/man1/vkhone.1",
)


def check_files(prefix):
    missing = [name for name in FILES if not (prefix / name).exists()]
    require(not missing, f"missing: {missing}")


def check_symbols(prefix):
    declared = set(re.findall(r"^VKHONE_API [^(]*\b(\w+)\(", (prefix / "include/vkhone.h").read_text(), re.M))
    for library, table in (("libvkhone.a", "--extern-only"), ("libvkhone.so", "--dynamic")):
        names = run("nm", table, "--defined-only", "--just-symbols", prefix / "lib" / library).stdout.split()
        defined = {name for name in names if not name.startswith("__x86.")}
        require(defined == declared, f"{library} and the header differ in {defined ^ declared}")
    dynamic = run("readelf", "--dynamic", prefix / "lib/libvkhone.so").stdout
    require("[libvkhone.so.0]" in dynamic, "no soname")
    require(re.findall(r"NEEDED.*\[(\w+)", dynamic) == ["libc"], f"it needs more than libc: {dynamic}")


def check_example(prefix):
    """Built in every way, it gives what the installed `vkhone opt` gives."""
    given = BUILD / "kernels/median-filter.spv"
    with scratch() as folder:
        run(prefix / "bin/vkhone", "opt", given, "-o", folder / "expected.spv")
        search = environment(PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
        flags = run(tool("pkg-config"), "--cflags", "--libs", "vkhone", env=search).stdout.split()
        strict = ("-Wall", "-Wextra", "-pedantic", "-Werror", f"-Wl,-rpath,{prefix}/lib")
        run("cc", "-std=c99", *strict, EXAMPLE / "optimize.c", *flags, "-o", folder / "c99")
        run(tool("c++"), "-xc++", *strict, EXAMPLE / "optimize.c", *flags, "-o", folder / "c++")
        run("cmake", "-S", EXAMPLE, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
        run("cmake", "--build", folder)
        for program in ("c99", "c++", "optimize", "optimize-static"):
            output = run(folder / program, input=given.read_bytes(), text=False, errors=None).stdout
            require(output == (folder / "expected.spv").read_bytes(), f"{program} gives another module")


def check_ffmpeg(prefix):
    """Each way of turning the layer on works, from outside the checkout, and keeps the frames."""
    ffmpeg = next(program for program in programs() if program.name == "ffmpeg-5/flip_vulkan")
    found = f"XDG_DATA_DIRS={prefix}/share:/usr/share"
    ways = (
        (prefix / "bin/vkhone", "run", "--"),
        ("env", found, "ENABLE_VKHONE=1"),
        ("env", found, "VK_INSTANCE_LAYERS=VK_LAYER_HONE_optimizer"),
    )
    with scratch() as folder:
        report = folder / "report.jsonl"
        variables = lavapipe() | {"VK_HONE_REPORT": report, "VK_HONE_CACHE_DIR": folder / "cache"}
        expected = ffmpeg.run(folder, variables, ("env", found))
        require(not report.exists(), "the layer ran without being turned on")
        for way in ways:
            require(ffmpeg.run(folder, variables, way) == expected, f"the frames differ with {way}")
            results = {record["result"] for record in shader_records(report)}
            require(results == {"optimized"}, f"with {way} the results are {results}")
            report.unlink()
