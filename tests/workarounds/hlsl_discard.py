"""Mesa lets a fragment that HLSL discards go on as a helper. Optimizing must not change what that computes.

The left pixel is discarded, and the right one draws the difference between its value and its neighbour's.
"""

from functools import partial
from pathlib import Path

from support.drivers import new_lavapipe
from support.harness import BUILD, VKHONE, check_all, environment, require, run, scratch, tool
from support.spirv import compile_shader, optimize, validate

DRAW = BUILD / "tests/workarounds/workaround_draw"
SHADER = """
void test(bool left) { if (left) discard; }
float twice(bool left, float v) { if (left) discard; else v += 1; return v * 2; }
void either(bool left) { if (left) discard; else return; }
float4 main(float4 p : SV_Position) : SV_Target {
    bool left = p.x < 1;
    int three = int(p.z) + 3;
    float v = p.x * 2;
    BODY
    return float4(ddx_fine(v), 0, 0, 1);
}
"""

# v starts at 1 on the left and at 3 on the right.
CASES = {
    "alone in its arm": ("if (left) discard; v *= 3;", 6),
    "past a store": ("if (left) discard; else v += 4;", 6),
    "after a store": ("if (left) { v = -5; discard; }", 8),
    "nested": ("if (three > 0) { if (left) discard; else v += 1; v *= 2; }", 6),
    "in a case": ("switch (int(p.x)) { case 0: v = 2; discard; case 1: v = 9; break; default: v = 0; }", 7),
    "leaves a loop": ("for (int i = 0; i < three; i++) { v += 1; if (left) discard; v += 10; }", 34),
    "leaves an unrolled loop": ("[unroll] for (int i = 0; i < 3; i++) { v += 1; if (left) discard; }", 4),
    "leaves only the inner loop": (
        "for (int j = 0; j < three; j++) { for (int i = 0; i < three; i++) { if (left) discard;"
        " v += 1; } v *= 2; }",
        58,
    ),
    "leaves a loop through a switch": (
        "for (int i = 0; i < three; i++) { switch (three) { case 3: if (left) discard; v += 1; break;"
        " default: if (v > 9) break; v = 0; } v *= 2; }",
        37,
    ),
    "called from a loop": ("for (int i = 0; i < three; i++) { test(left); v *= 2; }", 16),
    "returns a value to a loop": ("for (int i = 0; i < three; i++) v = twice(left, v);", 30),
    "called from a loop's step": ("for (int i = 0; i < three; test(left), i++) v *= 2;", 16),
    "gets to OpUnreachable": ("either(left); v *= 5;", 10),
}


def compile_body(body, folder):
    source, module = folder / "given.hlsl", folder / "given.spv"
    source.write_text(SHADER.replace("BODY", body))
    run(tool("glslangValidator"), "-V", "-D", "-S", "frag", "-e", "main", "-Od", source, "-o", module)
    return module


def check_early_break_is_declined():
    case = "case 3: if (v > 99) break; if (left) discard; v += 1;"
    with scratch() as folder:
        given = compile_body(f"for (int i = 0; i < three; i++) switch (three) {{ {case} }}", folder)
        said = run(VKHONE, "opt", given, "-o", folder / "out.spv", status=None).stderr
        require("also breaks early" in said, f"it said: {said}")


def check(body, difference):
    driver = environment(**new_lavapipe())
    expected = f"-1 -1 -1 -1 / {difference} 0 0 1"
    with scratch() as folder:
        vertex = compile_shader(Path(__file__).with_name("cover.vert"), folder / "cover.spv")
        given = compile_body(body, folder)
        once = optimize(given, folder / "once.spv")
        twice = optimize(once, folder / "twice.spv", "--passes", "default,unroll=1")
        not_inlined = optimize(given, folder / "not-inlined.spv", "--passes", "promote,fold,dce")
        for module in given, once, twice, not_inlined:
            validate(module)
            drawn = run(DRAW, vertex, module, env=driver).stdout.strip()
            require(drawn == expected, f"{module.name} drew {drawn}, not {expected}")


if __name__ == "__main__":
    checks = {name: partial(check, *case) for name, case in CASES.items()}
    check_all(checks | {"an early break is declined": check_early_break_is_declined})
