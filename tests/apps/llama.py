"""Generates tokens with llama.cpp's Vulkan back end. Prints the logits' checksum, and the time for a token.

The model has two layers of seeded random weights, so nothing is downloaded. VKHONE_LLAMA names llama.cpp's prefix.
"""

import argparse
import hashlib
import os
import random
import struct
from array import array
from functools import partial
from math import prod
from pathlib import Path

from apps.inputs import HERE, made_once
from support.harness import run, scratch

PREFIX = Path(os.environ.get("VKHONE_LLAMA") or os.devnull)
QUANTIZE = PREFIX / "bin/llama-quantize"
WIDTHS = {"small": 256, "wide": 768}
LAYERS, HEAD_WIDTH, VOCABULARY = 2, 64, 512

# The constants of GGUF.
VERSION, ALIGNMENT, FLOAT_TENSOR = 3, 32, 0
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
NORMAL_TOKEN, UNKNOWN_TOKEN, CONTROL_TOKEN, BYTE_TOKEN = 1, 2, 3, 6


def string(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


ENCODERS = {
    UINT32: struct.Struct("<I").pack,
    INT32: struct.Struct("<i").pack,
    FLOAT32: struct.Struct("<f").pack,
    STRING: string,
}


def field(key, kind, value):
    if isinstance(value, list):
        return (
            string(key) + struct.pack("<IIQ", ARRAY, kind, len(value)) + b"".join(map(ENCODERS[kind], value))
        )
    return string(key) + struct.pack("<I", kind) + ENCODERS[kind](value)


def metadata(width):
    tokens = {"<unk>": UNKNOWN_TOKEN, "<s>": CONTROL_TOKEN, "</s>": CONTROL_TOKEN}
    tokens |= {f"<0x{byte:02X}>": BYTE_TOKEN for byte in range(256)}
    tokens |= {f"\u2581t{i}": NORMAL_TOKEN for i in range(VOCABULARY - len(tokens))}
    return [
        field("general.architecture", STRING, "llama"),
        field("llama.context_length", UINT32, 512),
        field("llama.embedding_length", UINT32, width),
        field("llama.block_count", UINT32, LAYERS),
        field("llama.feed_forward_length", UINT32, 2 * width),
        field("llama.attention.head_count", UINT32, width // HEAD_WIDTH),
        field("llama.attention.head_count_kv", UINT32, width // HEAD_WIDTH // 2),
        field("llama.rope.dimension_count", UINT32, HEAD_WIDTH),
        field("llama.attention.layer_norm_rms_epsilon", FLOAT32, 1e-5),
        field("tokenizer.ggml.model", STRING, "llama"),
        field("tokenizer.ggml.tokens", STRING, list(tokens)),
        field("tokenizer.ggml.scores", FLOAT32, [0.0] * VOCABULARY),
        field("tokenizer.ggml.token_type", INT32, list(tokens.values())),
    ]


def tensor_shapes(width):
    layer = {
        "attn_norm": (width,),
        "attn_q": (width, width),
        "attn_k": (width, width // 2),
        "attn_v": (width, width // 2),
        "attn_output": (width, width),
        "ffn_norm": (width,),
        "ffn_gate": (width, 2 * width),
        "ffn_up": (width, 2 * width),
        "ffn_down": (2 * width, width),
    }
    shapes = {"token_embd": (width, VOCABULARY), "output_norm": (width,), "output": (width, VOCABULARY)}
    return shapes | {f"blk.{i}.{name}": shape for i in range(LAYERS) for name, shape in layer.items()}


def write_model(width, path):
    gauss = random.Random(1).gauss
    fields, shapes = metadata(width), tensor_shapes(width)
    header = b"GGUF" + struct.pack("<IQQ", VERSION, len(shapes), len(fields)) + b"".join(fields)
    weights = array("f")
    for name, shape in shapes.items():
        offset = len(weights) * weights.itemsize
        header += string(f"{name}.weight") + struct.pack(
            f"<I{len(shape)}QIQ", len(shape), *shape, FLOAT_TENSOR, offset
        )
        weights.extend(gauss(0, 0.06) if len(shape) > 1 else 1.0 for _ in range(prod(shape)))
    path.write_bytes(header + bytes(-len(header) % ALIGNMENT) + weights.tobytes())


def model(size, quantization):
    plain = made_once(f"{size}.gguf", Path(__file__), partial(write_model, WIDTHS[size]))
    return made_once(
        f"{size}-{quantization}.gguf", plain, lambda path: run(QUANTIZE, plain, path, quantization, 1)
    )


def generator():
    source = HERE / "generate.c"
    library = (f"-L{PREFIX}/lib", "-lllama", f"-Wl,-rpath,{PREFIX}/lib", "-Wl,--allow-shlib-undefined")
    options = ("-O1", "-Wall", "-Wextra", "-Werror", "-isystem", PREFIX / "include")
    return made_once("generate", source, lambda path: run("cc", *options, source, *library, "-o", path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=WIDTHS)
    parser.add_argument("quantization", help="as llama-quantize names it")
    parser.add_argument("--tokens", type=int, default=16, help="how many to time")
    arguments = parser.parse_args()
    command = (generator(), model(arguments.size, arguments.quantization), arguments.tokens)
    # llama.cpp passes over a CPU device unless it is told to use it.
    variables = {"GGML_VK_VISIBLE_DEVICES": "0", "GGML_VK_DEBUG_MARKERS": "1"} | os.environ
    with scratch() as folder:
        times = run(*command, folder / "logits", env=variables, timeout=None).stdout
        print("checksum", hashlib.sha256((folder / "logits").read_bytes()).hexdigest())
        print(times, end="")


if __name__ == "__main__":
    main()
