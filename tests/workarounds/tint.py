"""A colour picker must find the first three bytes of the hash that reports give the shader."""

from functools import partial
from pathlib import Path

from support.drivers import lavapipe
from support.harness import BUILD, check_all, environment, require, run, scratch, shader_records
from support.spirv import compile_shader, optimize

HERE = Path(__file__).parent
DRAW = BUILD / "tests/workarounds/workaround_draw"


def encode_srgb(value):
    return value * 12.92 if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055


def check(passes, encode):
    with scratch() as work:
        vertex = compile_shader(HERE / "cover.vert", work / "cover.spv")
        tinted = optimize(
            compile_shader(HERE / "cases/tint.frag", work / "in.spv"), work / "out.spv", "--passes", passes
        )
        (record,) = shader_records(tinted.with_suffix(".jsonl"))
        discarded, drawn = run(DRAW, vertex, tinted, env=environment(**lavapipe())).stdout.split(" / ")
    picked = bytes(round(255 * encode(float(channel))) for channel in drawn.split()).hex()
    require(discarded == "-1 -1 -1 -1", f"a discarded pixel became {discarded}")
    require(picked == record["hash"][:6] + "ff", f"the colour is {picked}, and the hash {record['hash']}")


if __name__ == "__main__":
    lists = {"tint": float, "default,strip-debug,zero-variables,tint": float, "tint=srgb": encode_srgb}
    check_all({passes: partial(check, passes, encode) for passes, encode in lists.items()})
