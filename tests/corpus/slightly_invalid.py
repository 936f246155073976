"""Modules that spirv-val refuses and drivers accept must be optimized like any other."""

from functools import partial

from corpus.check import VIEWS, new_error
from support.harness import INTERPRETER, Skip, check_all, require, run, scratch
from support.shape import check_shape
from support.spirv import compile_shader, optimize

MODULE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %index %colour %scale
OpExecutionMode %main OriginUpperLeft
OpName %main "main"
OpDecorate %index Flat
OpDecorate %index Location 0
OpDecorate %colour Location 0
%void = OpTypeVoid
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%one = OpConstant %int 1
%two = OpConstant %float 2
%array = OpTypeArray %float %one
%action = OpTypeFunction %void
%formula = OpTypeFunction %float %int
%input = OpTypePointer Input %int
%output = OpTypePointer Output %float
%private = OpTypePointer Private %float
%local = OpTypePointer Function %array
%index = OpVariable %input Input
%colour = OpVariable %output Output
%scale = OpVariable %private Private %two
%scaled = OpFunction %float None %formula
%n = OpFunctionParameter %int
%body = OpLabel
%x = OpConvertSToF %float %n
%factor = OpLoad %float %scale
%product = OpFMul %float %x %factor
OpReturnValue %product
OpFunctionEnd
%main = OpFunction %void None %action
%entry = OpLabel
%copy = OpVariable %local Function
%given = OpLoad %int %index
%result = OpFunctionCall %float %scaled %given
%packed = OpCompositeConstruct %array %result
OpStore %copy %packed
%loaded = OpLoad %array %copy
%final = OpCompositeExtract %float %loaded 0
OpStore %colour %final
OpReturn
OpFunctionEnd
"""

# The text to replace, and what replaces it. {} stands for the former.
FAULTS = {
    "an explicit layout on a local": ("%void = ", "OpDecorate %array ArrayStride 4\n{}"),
    "a repeated decoration": ("%void = ", "OpDecorate %colour Location 0\n{}"),
    "an integer input that is not flat": ("OpDecorate %index Flat", ""),
    "a global that the interface omits": ("%colour %scale", "%colour"),
    "a variable twice in the interface": ("%colour %scale", "{} %colour"),
    "a type that is declared twice": ("%one = ", "%again = OpTypeInt 32 1\n{}"),
    "a missing capability": ("%one = ", "%long = OpTypeInt 64 1\n{}"),
    "a name for nothing": ("OpName %main", 'OpName %nothing "gone"\n{}'),
    "no origin": ("OpExecutionMode %main OriginUpperLeft", ""),
}


MISALIGNED = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
layout(buffer_reference, scalar, buffer_reference_align = 1) buffer Words { uint words[80]; };
layout(push_constant) uniform Constants { Words source; };
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint copy[80] = source.words;
    data[0] = copy[data[1] % 80u];
}
"""


def check_misaligned():
    """The forwarded load must not promise more than the one that it replaces."""
    with scratch() as folder:
        source = folder / "given.comp"
        source.write_text(MISALIGNED)
        optimized = optimize(compile_shader(source, folder / "given.spv"), folder / "optimized.spv")
        rules = ["n('OpVariable .* Function') == 0", "n('Aligned') == 1", "n('Aligned 1$') == 1"]
        check_shape(optimized, rules)


def check(right, wrong):
    with scratch() as folder:
        source = folder / "given.spvasm"
        source.write_text(MODULE.replace(right, wrong.format(right)))
        given = compile_shader(source, folder / "given.spv")
        if run(*VIEWS[0], given, status=None).returncode == 0:
            raise Skip("the installed spirv-val has no such rule")
        optimized = optimize(given, folder / "optimized.spv")
        check_shape(optimized, ["n('OpFunctionCall') == 0", "n('OpVariable .* Function') == 0"])
        error = new_error(given, optimized)
        require(not error, error)
        run(INTERPRETER, "compare", given, optimized)


cases = {name: partial(check, *fault) for name, fault in FAULTS.items()}
check_all(cases | {"a word that is aligned to a byte": check_misaligned})
