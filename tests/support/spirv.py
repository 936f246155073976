"""Compiling, validating and optimizing modules."""

import re

from support.harness import VKHONE, require, run, shader_records, tool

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
