"""This build, installed; its .deb; and its tarball."""

import json

from install.installed import check_example, check_ffmpeg, check_files, check_symbols
from support.harness import BUILD, check_all, require, run, scratch, tool


def installed():
    with scratch() as folder:
        prefix = folder / "prefix"
        run("cmake", "--install", BUILD, "--prefix", prefix.name, cwd=folder)
        for check in (check_files, check_symbols, check_example, check_ffmpeg):
            check(prefix)


def package(generator, folder):
    run("cpack", "-G", generator, "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder)
    (file,) = folder.glob("vkhone*")
    return file


def tarball():
    with scratch() as folder:
        run("tar", "-xf", package("TGZ", folder), "--one-top-level=root", "--strip-components=1", cwd=folder)
        for check in (check_files, check_symbols, check_ffmpeg):
            check(folder / "root")


def deb():
    tool("dpkg-shlibdeps")
    with scratch() as folder:
        file = package("DEB", folder)
        depends = run("dpkg-deb", "--field", file, "Depends").stdout
        require(all(name in depends for name in ("libc6", "libvulkan1", "libcjson1")), f"it needs {depends}")
        run("dpkg-deb", "--extract", file, folder / "root")
        check_files(folder / "root/usr")
        for manifest in (folder / "root/usr/share/vulkan").rglob("*.json"):
            library = json.loads(manifest.read_text())["layer"]["library_path"]
            require(library.startswith("/usr/lib"), f"{manifest.name} names {library}")
            require((folder / f"root{library}").exists(), f"{library} is missing")


# Installing and packaging write to the build folder, so they take turns.
check_all({"installed": installed, "tarball": tarball, "deb": deb}, workers=1)
