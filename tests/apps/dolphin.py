"""Plays a scene of gamecube.c in Dolphin. Prints its frames' checksum, and the driver's time for one.

The time is the CPU time of lavapipe's rasterizer threads, which do what a GPU would.
"""

import argparse
import hashlib
import subprocess
import sys
import time
from pathlib import Path

from apps.inputs import HERE, made_once
from support.harness import require, run, scratch

DOLPHIN = Path("/usr/games/dolphin-emu-nogui")
SCENES = ("combiners", "foliage", "water")
WARM_UP_FRAMES = 4
PATIENCE_SECONDS = 240
SPECIALIZED, UBERSHADERS = 0, 1
SETTINGS = {
    "Dolphin.DSP.Backend": "No Audio Output",
    "Dolphin.Core.CPUThread": False,
    "Dolphin.Analytics.Enabled": False,
    "Dolphin.Display.DisableScreenSaver": False,
    "Dolphin.Interface.UsePanicHandlers": False,
    "Dolphin.Interface.OnScreenDisplayMessages": False,
    "Dolphin.Movie.DumpFrames": True,
    "Dolphin.Movie.DumpFramesSilent": True,
    "Graphics.Hacks.ImmediateXFBEnable": True,
    "Graphics.Settings.DumpFramesAsImages": True,
    "Graphics.Settings.InternalResolutionFrameDumps": True,
    "Graphics.Settings.PNGCompressionLevel": 1,
}


def executable(scene):
    source = HERE / "gamecube.c"

    def make(path):
        target = ("--target=powerpc-unknown-eabi", "-O1", "-ffreestanding", "-Wall", "-Wextra", "-Werror")
        run("clang", *target, f"-DSCENE={scene.upper()}", "-c", source, "-o", path.with_suffix(".o"))
        run("ld.lld", "-N", "-Ttext=0x80004000", path.with_suffix(".o"), "-o", path)

    return made_once(f"{scene}.elf", source, make)


def command(home, scene, settings):
    options = [f"--config={key}={value}" for key, value in (SETTINGS | settings).items()]
    return (DOLPHIN, "-u", home, "-p", "x11", "-v", "Vulkan", *options, "-e", executable(scene))


def rasterizer_nanoseconds(process):
    total = 0
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        try:
            if (thread / "comm").read_text().startswith("llvmpipe-"):
                total += int((thread / "schedstat").read_text().split()[0])
        except (FileNotFoundError, ProcessLookupError):
            continue  # one of Dolphin's own threads has ended
    return total


def watch(game, folder, count):
    def picture(number):
        return folder / f"framedump_{number}.png"

    def progress_at(number):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not picture(number).exists():
            require(game.poll() is None and time.monotonic() < deadline, f"frame {number} never came")
            time.sleep(0.004)
        return rasterizer_nanoseconds(game), len(list(folder.iterdir()))

    before, first = progress_at(WARM_UP_FRAMES)
    after, last = progress_at(first + count)
    # The newest picture may be half written.
    pictures = b"".join(picture(number).read_bytes() for number in range(1, WARM_UP_FRAMES + count))
    print("checksum", hashlib.sha256(pictures).hexdigest())
    print("ms a frame:", (after - before) / 1e6 / (last - first))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("--frames", type=int, default=12, help="how many to time")
    parser.add_argument(
        "--specialized", action="store_true", help="a shader for each state, and no ubershader"
    )
    arguments = parser.parse_args()
    mode = SPECIALIZED if arguments.specialized else UBERSHADERS
    with scratch() as home:
        words = command(home, arguments.scene, {"Graphics.Settings.ShaderCompilationMode": mode})
        with subprocess.Popen(words, stdout=sys.stderr) as game:
            try:
                watch(game, home / "Dump/Frames", arguments.frames)
                game.terminate()
                game.wait(PATIENCE_SECONDS)
            finally:
                game.kill()


if __name__ == "__main__":
    main()
