"""The environments that select a CPU Vulkan driver. Each function raises Skip if its driver is absent."""

import platform
from pathlib import Path

from support.harness import BUILD, NEW_TOOLS, Skip

LAVAPIPE_MANIFEST = f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"

# A program that has loaded the system's older copies of these cannot load the new driver.
NEW_DRIVER_LIBRARIES = (
    "libxcb*",
    "libdrm*",
    "libstdc++*",
    "libgcc_s*",
    "libwayland-client*",
    "libxshmfence*",
)

# Drivers leak with no layer too, and are not built for the thread sanitizer.
LENIENT_SANITIZERS = {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}


def selecting(name, *manifests):
    for manifest in manifests:
        if Path(manifest).exists():
            return {
                "VK_DRIVER_FILES": str(manifest),
                "MESA_SHADER_CACHE_DISABLE": "true",
            } | LENIENT_SANITIZERS
    raise Skip(f"{name} is not installed")


def lavapipe():
    return selecting("lavapipe", f"/usr/{LAVAPIPE_MANIFEST}", "/usr/share/vulkan/icd.d/lvp_icd.json")


def new_lavapipe():
    if not NEW_TOOLS:
        raise Skip("VKHONE_NEW_TOOLS is not set")
    variables = selecting("a current lavapipe", NEW_TOOLS / LAVAPIPE_MANIFEST)
    links = BUILD / "tests/new-driver-libraries"
    links.mkdir(parents=True, exist_ok=True)
    for pattern in NEW_DRIVER_LIBRARIES:
        for library in (NEW_TOOLS / "lib").glob(pattern):
            try:
                (links / library.name).symlink_to(library)
            except FileExistsError:
                continue
    return variables | {"LD_LIBRARY_PATH": str(links)}


def swiftshader():
    folders = ("/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome")
    return selecting("Chromium's SwiftShader", *(f"{folder}/vk_swiftshader_icd.json" for folder in folders))


DRIVERS = {"lavapipe": lavapipe, "new-lavapipe": new_lavapipe, "swiftshader": swiftshader}
