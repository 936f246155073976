"""Compiling, validating and optimizing modules."""

import re
from functools import partial

from support.harness import NEW_TOOLS, VKHONE, Failure, Skip, in_parallel, require, run, shader_records, tool

TARGET = "vulkan1.2"


def compile_shader(source, output, target=TARGET, options=()):
    """Makes a module of GLSL or of assembly, and returns its path."""
    compiler = "spirv-as" if source.suffix == ".spvasm" else "glslangValidator"
    run(tool(compiler), "--target-env", target, *options, source, "-o", output)
    return output


def validate(module, target=TARGET):
    run(tool("spirv-val"), "--target-env", target, module)


def disassemble(module):
    """The module's instructions, with ids as numbers."""
    text = run(tool("spirv-dis"), "--raw-id", "--no-header", "--no-color", "--no-indent", module).stdout
    return text.splitlines()


def optimize(module, output, *options):
    """Runs `vkhone opt`, which must not skip the module, and returns the output's path."""
    report = output.with_suffix(".jsonl")
    report.unlink(missing_ok=True)
    run(VKHONE, "opt", module, "-o", output, "--report", report, *options)
    (record,) = shader_records(report)
    require(record["result"] == "optimized", f"{record['result']}: {record.get('reason')}")
    return output


def directives(source, key):
    """The values of the "KEY: value" lines among the comments that open a shader."""
    head = re.match(r"(?:\s*(?://|;|#version).*\n)*", source.read_text()).group()
    return re.findall(rf"^(?://|;)\s*{key}:\s*(.*?)\s*$", head, re.MULTILINE)


def skip_unless_tools_suffice(source):
    """For a shader with a NEEDS line, which Debian 12's tools cannot compile."""
    if directives(source, "NEEDS") and not NEW_TOOLS:
        raise Skip("it needs current tools, and VKHONE_NEW_TOOLS is not set")


def module_sets(folders, assembled):
    """Maps the name of each folder at or below `folders` to its modules, if it has any.

    Assembly is assembled below `assembled`, for the version that its header names.
    """

    def binary(path, name):
        if path.suffix == ".spv":
            return path
        version = re.search(r"^; Version: (\d\.\d)", path.read_text(errors="replace"), re.MULTILINE)
        output = assembled / name / f"{path.stem}.spv"
        output.parent.mkdir(parents=True, exist_ok=True)
        try:
            return compile_shader(path, output, f"spv{version[1] if version else '1.6'}")
        except Failure:
            print(f"left out, since spirv-as refuses it: {path}")
            return None

    sets = {}
    for top in folders:
        require(top.is_dir(), f"{top} is not a folder")
        paths = sorted(path for path in top.rglob("*") if path.suffix in (".spv", ".spvasm"))
        for folder in dict.fromkeys(path.parent for path in paths):
            name = str(folder.relative_to(top)) if folder != top else top.resolve().name
            while name in sets:
                name += "'"
            members = [path for path in paths if path.parent == folder]
            sets[name] = list(filter(None, in_parallel(partial(binary, name=name), members)))
    return {name: modules for name, modules in sets.items() if modules}


def all_modules(folders, assembled):
    """The modules of `module_sets` in one list."""
    return [module for modules in module_sets(folders, assembled).values() for module in modules]
