"""Real Vulkan programs, none of which knows of vkhone, and how to get a comparable result from each.

VKHONE_APPS names a prefix with FFmpeg 9 and GTK 4, and VKHONE_NODE_MODULES a node_modules folder with
`three` and `webgpu`. llama.py says where llama.cpp is. The other programs are the system's.
"""

import hashlib
import operator
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from apps import dolphin, llama
from apps.inputs import HERE
from support.drivers import DRIVERS
from support.harness import Skip, environment, require, run, tool

APPS = Path(os.environ.get("VKHONE_APPS") or os.devnull)
NODE_MODULES = Path(os.environ.get("VKHONE_NODE_MODULES") or os.devnull)
PIGLIT = Path(f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/piglit")

EVERY_DRIVER = tuple(DRIVERS)
LIBPLACEBO = "libplacebo=w=640:h=480:upscaler=ewa_lanczos:deband=1"
NLMEANS = "nlmeans_vulkan=r=5:p=3"
FILTERS = (
    "gblur_vulkan=sigma=3",
    "avgblur_vulkan",
    "scale_vulkan=w=160:h=120",
    "transpose_vulkan",
    "flip_vulkan",
    LIBPLACEBO,
)
NEW_FILTERS = (*FILTERS, NLMEANS, "bwdif_vulkan")
LLAMA_MODELS = (("small", "Q4_0"), ("small", "Q8_0"), ("small", "Q4_K_M"), ("wide", "Q4_0"))
DRIVER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "false"}
ZINK = {
    "MESA_LOADER_DRIVER_OVERRIDE": "zink",
    "GALLIUM_DRIVER": "zink",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "PIGLIT_PLATFORM": "surfaceless_egl",
}


@dataclass(frozen=True)
class Program:
    name: str
    drivers: tuple[str, ...]  # those that it runs on
    command: tuple
    result: Callable  # of its standard output and its working folder
    variables: dict = field(default_factory=dict)
    needs: tuple[Path, ...] = ()
    needs_display: bool = False
    agree: Callable = operator.eq  # of two results

    def check_installed(self):
        missing = [path for path in self.needs if not path.exists()]
        if missing or not shutil.which(self.command[0]):
            raise Skip(f"{Path((missing or self.command)[0]).name} is not installed; see scripts/apps")
        if self.needs_display and "DISPLAY" not in os.environ:
            raise Skip("Xvfb is not installed")

    def output(self, folder, driver, wrapper=()):
        """Runs in `folder`, with a driver's variables, behind a wrapper such as `vkhone run --`."""
        self.check_installed()
        # A program may outlive SIGTERM, and its wrapper.
        command = ("timeout", "-s", "KILL", "600", *wrapper, *self.command)
        done = run(
            *command, cwd=folder, env=environment(**driver | self.variables), timeout=None, status=None
        )
        require(done.returncode == 0, f"exit status {done.returncode}: {(done.stdout + done.stderr)[-1000:]}")
        return done.stdout

    def run(self, folder, driver, wrapper=()):
        return self.result(self.output(folder, driver, wrapper), folder)


def frame_checksums(output, _):
    frames = [line for line in output.splitlines() if not line.startswith("#")]
    require(frames, "no frames")
    return frames


def filter_command(program, text, *output, seconds=0.12):
    device = ("-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk")
    graph = f"format=yuv420p,hwupload,{text},hwdownload,format=yuv420p"
    video = ("-f", "lavfi", "-i", f"testsrc2=s=320x240:d={seconds}", "-filter_complex", graph)
    return (program, "-nostdin", "-y", "-v", "error", *device, *video, *output)


def ffmpeg(name, program, driver, filters, **length):
    for text in filters:
        command = filter_command(program, text, "-f", "framemd5", "-", **length)
        yield Program(f"{name}/{text.partition('=')[0]}", (driver,), command, frame_checksums)


def same_but_for_rounding(frames, others):
    errors = [abs(a - b) for a, b in zip(frames, others, strict=True) if a != b]
    return len(errors) < len(frames) / 10000 and max(errors, default=0) <= 1


def ffmpeg_on_swiftshader():
    """FFmpeg 9 does not run there, and FFmpeg 5's own filters give other frames each time.

    SwiftShader rounds a few samples differently once specialization constants are plain ones.
    """
    return Program(
        "ffmpeg-5/libplacebo",
        ("swiftshader",),
        filter_command("ffmpeg", LIBPLACEBO, "-f", "rawvideo", "frames"),
        lambda _, folder: (folder / "frames").read_bytes(),
        agree=same_but_for_rounding,
    )


def piglit_verdict(output, _):
    require('"result": "pass"' in output, output.strip()[-500:])
    return "pass"


def piglit(count):
    """An even sample of the tests that run a shader and check its pixels."""
    tests = sorted(PIGLIT.glob("tests/spec/glsl-[1-4]*/execution/**/*.shader_test"))
    tests += sorted(PIGLIT.glob("tests/spec/arb_*_shader/execution/**/*.shader_test"))
    tests += sorted(PIGLIT.glob("tests/shaders/**/*.shader_test"))
    tests = [test for test in tests if b"probe" in test.read_bytes()]
    for test in tests[:: max(1, len(tests) // count)][:count] or [PIGLIT / "tests/all"]:
        command = (PIGLIT / "bin/shader_runner", test, "-auto", "-fbo")
        name = f"piglit/{test.relative_to(PIGLIT / 'tests').with_suffix('')}"
        yield Program(name, EVERY_DRIVER, command, piglit_verdict, ZINK)


def picture_checksum(_, folder):
    picture = folder / "scene.png"
    checksum = hashlib.sha256(picture.read_bytes()).hexdigest()
    picture.unlink()
    return checksum


def printed_checksum(output, _):
    require(output.startswith("checksum "), output)
    return output.splitlines()[0]


def gtk(action, result, *arguments):
    command = (
        APPS / "bin/gtk4-rendernode-tool",
        action,
        "--renderer=vulkan",
        HERE / "scene.node",
        *arguments,
    )
    # GTK needs an instance extension that SwiftShader lacks.
    return Program("gtk", ("lavapipe", "new-lavapipe"), command, result, needs_display=True)


def three_js(frames=1):
    command = ("node", HERE / "spheres.mjs", NODE_MODULES, frames)
    return Program(
        "three.js",
        ("new-lavapipe", "swiftshader"),
        command,
        printed_checksum,
        needs=(NODE_MODULES / "webgpu",),
    )


def dolphin_scenes(frames):
    for scene in dolphin.SCENES:
        yield Program(
            f"dolphin/{scene}",
            ("lavapipe", "new-lavapipe"),
            (sys.executable, HERE / "dolphin.py", scene, "--frames", frames),
            printed_checksum,
            DRIVER_CACHE,
            needs=(dolphin.DOLPHIN,),
            needs_display=True,
        )


def llama_models(tokens):
    for size, quantization in LLAMA_MODELS:
        yield Program(
            f"llama.cpp/{size}-{quantization}",
            ("new-lavapipe",),
            (sys.executable, HERE / "llama.py", size, quantization, "--tokens", tokens[size]),
            printed_checksum,
            DRIVER_CACHE,
            needs=(llama.QUANTIZE,),
        )


def programs(piglit_count=0):
    old_filters = (*FILTERS, "chromaber_vulkan=dist_x=5:dist_y=5")
    return [
        *ffmpeg("ffmpeg-5", "ffmpeg", "lavapipe", old_filters),
        ffmpeg_on_swiftshader(),
        *ffmpeg("ffmpeg-9", APPS / "bin/ffmpeg", "new-lavapipe", NEW_FILTERS),
        gtk("render", picture_checksum, "scene.png"),
        Program("vkcube", EVERY_DRIVER, ("vkcube", "--c", "20"), lambda *_: "ran", needs_display=True),
        three_js(),
        *dolphin_scenes(frames=4),
        *llama_models(tokens={"small": 8, "wide": 4}),
        *(piglit(piglit_count) if piglit_count else ()),
    ]


def steady_programs():
    """Those that run on the new lavapipe, each for long enough that its shaders' time shows."""
    light_filters = [text for text in NEW_FILTERS if text not in (NLMEANS, LIBPLACEBO)]
    return [
        *dolphin_scenes(frames=20),
        *llama_models(tokens={"small": 96, "wide": 32}),
        *ffmpeg("ffmpeg-9", APPS / "bin/ffmpeg", "new-lavapipe", light_filters, seconds=1.2),
        *ffmpeg("ffmpeg-9", APPS / "bin/ffmpeg", "new-lavapipe", (NLMEANS, LIBPLACEBO), seconds=0.2),
        gtk("benchmark", lambda *_: None, "--runs=100"),
        three_js(frames=40),
    ]


@contextmanager
def x_server(*options):
    """Yields the display of a new Xvfb."""
    command = (tool("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset", *options)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def private_display():
    """Points DISPLAY at a new Xvfb, or at nothing if that is not installed."""
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(variable, None)
    if not shutil.which("Xvfb"):
        yield
        return
    with x_server() as os.environ["DISPLAY"]:
        yield
