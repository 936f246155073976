"""Mesa's compilers for real GPUs, with no hardware: drm-shim stands in for the kernel, and nothing executes."""

import json
import os
from pathlib import Path

from support.harness import VKHONE, Skip, environment, require, run

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
ROOT = Path(os.environ.get("VKHONE_GPU_COMPILERS") or CACHE / "vkhone-development/gpu-compilers")

# The driver's manifest, its shim, and what chooses the chip.
GPUS = {
    "radv": ("radeon", "amdgpu", {"AMDGPU_GPU_ID": "navi21"}),
    "nvk": ("nouveau", "nouveau", {"NOUVEAU_CHIPSET": "172"}),
    "turnip": ("freedreno", "freedreno", {"FD_GPU_ID": "740"}),
    "apple": ("asahi", "asahi", {}),
}


def stats(gpu, *arguments, timeout=120):
    """The JSON of `vkhone stats` on a GPU's compiler. Raises Skip if that is absent."""
    driver, shim_name, chip = GPUS[gpu]
    shim = next(ROOT.glob(f"usr/lib/*/lib{shim_name}_noop_drm_shim.so"), None)
    manifest = next(ROOT.glob(f"usr/share/vulkan/icd.d/{driver}_icd*.json"), None)
    if not shim or not manifest:
        raise Skip(f"Mesa's compiler for {gpu} is not in {ROOT}, where the scripts put it if apt-get can")
    if os.environ.get("VKHONE_SANITIZE"):
        raise Skip("a sanitizer's library must be loaded first, and so must drm-shim")
    # The drivers need the C library of their own release.
    loader = (next(shim.parent.glob("ld-linux*")), "--library-path", shim.parent, "--preload", shim)
    variables = environment(VK_DRIVER_FILES=manifest, NODEVICE_SELECT=1, **chip)
    done = run(
        *loader, VKHONE, "stats", "--json", "-", *arguments, env=variables, timeout=timeout, status=None
    )
    require(done.stdout, f"vkhone stats exited {done.returncode}: {done.stderr}")
    return json.loads(done.stdout)
