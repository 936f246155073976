"""What `opt --substitute` makes a shader compute, and what it says of functions that it cannot use."""

import struct

from support.commands import KERNEL, WORKLOAD, CommandTest, main
from support.harness import INTERPRETER, SOURCE
from support.shape import Shape
from support.spirv import compile_shader, validate

EXAMPLES = SOURCE / "docs/examples/substitutes"
WIDE = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
HALF_SUBGROUPS = "#extension GL_EXT_shader_subgroup_extended_types_float16 : require\n"
SUBGROUPS = "#extension GL_KHR_shader_subgroup_ballot : require\n#extension GL_KHR_shader_subgroup_shuffle : require\n"

# One block is the header, the body and the continue target of its loop.
ONE_BLOCK_LOOP = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %array ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block BufferBlock
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%array = OpTypeRuntimeArray %uint
%block = OpTypeStruct %array
%to_block = OpTypePointer Uniform %block
%to_uint = OpTypePointer Uniform %uint
%data = OpVariable %to_block Uniform
%0 = OpConstant %uint 0
%1 = OpConstant %uint 1
%5 = OpConstant %uint 5
%main = OpFunction %void None %signature
%entry = OpLabel
OpBranch %loop
%loop = OpLabel
%i = OpPhi %uint %0 %entry %next %loop
%next = OpIAdd %uint %i %1
%more = OpULessThan %bool %next %5
OpLoopMerge %end %loop None
OpBranchConditional %more %loop %end
%end = OpLabel
%first = OpAccessChain %to_uint %data %0 %0
OpStore %first %next
OpReturn
OpFunctionEnd
""".replace("%0", "%zero")


def bits(number):
    return struct.unpack("I", struct.pack("f", number))[0]


class Functions(CommandTest):
    def module(self, name, source, target="vulkan1.0", options=()):
        return compile_shader(self.write(name, source), self.folder / f"{name}.spv", target, options)

    def functions(self, source, name="functions.comp", target="vulkan1.2", options=()):
        text = f"#version 450\n{source}\nvoid main() {{}}\n"
        return self.module(name, text, target, ("--keep-uncalled", *options))

    def substituted(self, shader, *files, options=(), target="vulkan1.0"):
        output = self.folder / "out.spv"
        flags = [word for file in files for word in ("--substitute", file)]
        self.said = self.vkhone("opt", shader, "-o", output, *flags, *options).stderr
        validate(output, target)
        return output

    def words(self, module, count, program=INTERPRETER):
        printed = self.run_program(program, "dispatch", module).stdout
        return [int(word, 16) for word in printed.split()[:count]]

    def check(self, shader, files, expected, target="vulkan1.0"):
        """With and without the optimizer. Returns the shape of the optimized module."""
        for options in ("--passes", "none"), ("--specialize",):
            output = self.substituted(shader, *files, options=options, target=target)
            self.assertEqual(self.words(output, len(expected)), [word % 2**32 for word in expected])
        return Shape(output)

    def test_lanes_signs_constants_and_several_files(self):
        shader = self.kernel(
            "k",
            """uvec2 v = uvec2(data[6], data[7]) & uvec2(data[3]); data[0] = v.x; data[1] = v.y;
               int known = 6; data[2] = known & 3; data[3] = MASKED + 1;
               ivec3 whole = ivec3(data[5]) & ivec3(1, 2, 4); data[5] = whole.z; table[data[8] - 8] = 1;""",
            "layout(constant_id = 0) const int N = 7; const int MASKED = N & 5; shared int table[MASKED];",
        )
        overruled = self.functions("int replace_OpBitwiseAnd(int a, int b) { return 0; }", "first.comp")
        functions = self.functions(
            """int plus(int a) { for (int i = 0; i < 9; i++) if (i == 4) return a + 25 * i; return 0; }
               int replace_OpBitwiseAnd(int a, int b) { if (a < 0) return 0; return plus(a & b); }
               ivec3 replace_OpBitwiseAnd(ivec3 a, const ivec3 b) { return a.x > 0 ? (a & b) + 200 : b; }""",
            options=("-gVS",),
        )
        shape = self.check(shader, [overruled, functions], [102, 103, 102, 106, 4, 204])
        self.assertEqual((self.said, shape.n("OpFunction "), shape.n("OpFunctionCall")), ("", 1, 0))
        self.use_driver()
        self.assertEqual(self.words(self.folder / "out.spv", 6, WORKLOAD), [102, 103, 102, 106, 4, 204])

    def test_branches_in_a_loop_of_one_block(self):
        shader = self.module("loop.spvasm", ONE_BLOCK_LOOP)
        functions = self.functions(
            "uint replace_OpIAdd(uint a, uint b) { if (a == 0) return 4; return a + 3; }"
        )
        self.check(shader, [functions], [7])

    def test_only_the_capabilities_of_what_is_used(self):
        shader = self.module(
            "wide.comp",
            f"""#version 450\n{WIDE}{KERNEL.partition(chr(10))[2]}
                void main() {{ data[0] = uint(int64_t(data[9]) / int64_t(data[2])); data[1] = uint(int(data[9]) / 2);
                               uvec2 carry, sum = uaddCarry(uvec2(data[3]), uvec2(1, 2), carry); data[2] = sum.y + carry.x; }}""",
        )
        functions = self.functions(
            f"""{WIDE}int replace_OpSDiv(int a, int b) {{ return int(double(a) / double(b) * 10.0); }}
                int16_t replace_OpSDiv(int16_t a, int16_t b) {{ return a; }}
                struct Pair {{ uint sum, carry; }};
                Pair replace_OpIAddCarry(uint a, uint b) {{ return Pair(a * b, 70); }}"""
        )
        shape = self.check(shader, [functions], [4, 45, 76])
        self.assertEqual((shape.n("OpCapability Float64"), shape.n("OpCapability Int16")), (1, 0))
        self.assertIn("no replace_OpSDiv fits int64_t (int64_t, int64_t)", self.said)

    def test_built_ins(self):
        shader = self.kernel("k", "data[0] = gl_NumWorkGroups[data[1]]; data[1] = data[2] * data[3];")
        functions = self.functions(
            """uvec3 replace_NumWorkgroups() { return gl_NumWorkGroups + uvec3(10, 20, 30); }
               uint replace_OpIMul(uint a, uint b) { return a * b + gl_NumWorkGroups.y + gl_LocalInvocationIndex; }"""
        )
        self.check(shader, [functions], [21, 7])

    def test_stages_and_precision(self):
        functions = self.functions(
            f"""{SUBGROUPS}float replace_Sin(float x) {{ return dFdx(x) + gl_FragCoord.x; }}
                float replace_OpFMul(float a, float b) {{ if (a > b) return a; return a * b + float(gl_SubgroupSize); }}""",
            "functions.frag",
        )
        head = "#version 450\nlayout(location = 0) in vec2 a; layout(location = 0) out precise vec2 c;\n"
        handles = "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;\n"
        fragment = self.module(
            "s.frag",
            f"{head}{handles}void main() {{ c = a * a.yx + texture(sampler2D(t, s), sin(a) * a).xy; }}",
        )
        shape = Shape(self.substituted(fragment, functions, target="vulkan1.1"))
        self.assertEqual((shape.n("Sin"), shape.n("OpDPdx"), shape.escapes("OpSampledImage")), (0, 2, 0))
        self.assertGreaterEqual(shape.deco("OpFMul", "NoContraction"), 2)
        vertex = self.module("s.vert", f"{head}void main() {{ c = sin(a) * a; }}")
        shape = Shape(self.substituted(vertex, functions, options=("--target-env", "vulkan1.0")))
        self.assertEqual(shape.n("Sin"), 1)
        self.assertIn("replace_Sin was not used: it takes derivatives", self.said)
        self.assertIn("replace_OpFMul was not used: it needs the capability GroupNonUniform", self.said)

    def test_source_is_completed_by_its_code_and_not_by_its_comments(self):
        head = "#version 450\nlayout(location = 0) out float c;\n"
        fragment = self.module("s.frag", f"{head}void main() {{ c = sin(gl_FragCoord.x); }}")
        for source in (
            "// It has no #version and no void main().\nfloat replace_Sin(float x) { return cos(x); }",
            "float replace_Sin(float x) { return cos(x); }\nvoid\nmain () {}",
            "/* not for gl_Position */ float replace_Sin(float x) { return cos(gl_PointCoord.x); }",
        ):
            shape = Shape(self.substituted(fragment, self.write("functions.glsl", source)))
            self.assertEqual((shape.n("Sin"), shape.n("Cos")), (0, 1))

    def test_faulty_functions(self):
        shader = self.kernel("k", "data[0] = 1;")
        faults = {
            "int replace_OpSRam(int a, int b) { return a; }": "the nearest is 'OpSRem'",
            "float replace_OpSRem(float a, float b) { return a; }": "its result must be an integer",
            "int replace_OpSRem(int a) { return a; }": "it must have 2 parameters, not 1",
            "void replace_OpKill() {}": "only an operation that computes a value",
            "int remainder(int a, int b) { return a; }": "no function named replace_NAME",
            "layout(binding = 0) uniform U { float k; }; float replace_Sin(float x) { return k; }": "it uses 'U'",
            "float k = 2; float replace_Sin(float x) { return k; }": "the global variable 'k'",
            "float replace_Sin(float x) { barrier(); return x; }": "it has OpControlBarrier",
        }
        for source, message in faults.items():
            with self.subTest(source):
                done = self.vkhone("opt", shader, "-o", "x", "--substitute", self.functions(source), status=2)
                self.assertIn(message, done.stderr)
        self.substituted(
            shader, self.write("bare.glsl", "\ufefffloat replace_Sin(float x) { return x; }\r\n")
        )
        self.assertIn("nothing was replaced", self.said)

    def test_examples(self):
        files = {
            path.stem: compile_shader(
                path,
                self.folder / f"{path.stem}.spv",
                options=("--keep-uncalled",) * (path.suffix == ".comp"),
            )
            for path in sorted(EXAMPLES.iterdir())
        }
        shader = self.module(
            "k.comp",
            f"""#version 450\n{WIDE}{SUBGROUPS}{HALF_SUBGROUPS}{KERNEL.partition(chr(10))[2]}
                void main() {{
                    float zero = float(data[0]); int one = int(data[1]);
                    data[0] = uint(-one % 768); data[1] = uint(int(1e20 + zero)); data[2] = uint(zero - 5);
                    data[3] = floatBitsToUint(float(0xffffff00u * one)); data[4] = packHalf2x16(vec2(1e9 + zero, 0));
                    data[5] = floatBitsToUint(zero * inversesqrt(zero)); data[6] = gl_SubgroupSize;
                    data[7] = subgroupShuffle(77u * one, 128u * one); data[8] = (uvec2(14, 6) & uvec2(data[11])).x;
                    data[9] = uint(float(subgroupBroadcast(float16_t(zero + 3), 0))); data[10] = uint(fma(zero, zero, 9));
                }}""",
            "vulkan1.1",
        )
        expected = [767, 2**31 - 1, 0, bits(0xFFFFFF00), 0x7BFF, 0, 1, 77, 10, 3, 9]
        larger = files.pop("subgroup-size-32")
        shape = self.check(shader, files.values(), expected, "vulkan1.1")
        self.assertEqual(
            (shape.n("OpSMod"), shape.n("OpConvertUToF"), shape.deco("Fma", "NoContraction")), (0, 0, 1)
        )
        self.assertEqual(Shape(self.substituted(shader, larger, target="vulkan1.1")).n("UMin"), 1)


if __name__ == "__main__":
    main()
