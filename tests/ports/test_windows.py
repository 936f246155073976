"""Usage: test_windows.py PACKAGES. The package for Windows, under Wine on lavapipe, with a stand-in loader."""

import json
import re
import shutil
from functools import partial

from apps.programs import private_display
from ports.port import BUILDS, KERNELS, WORK, check_same_output, check_unit_tests, check_workload, unpack
from ports.wine import PREFIX, wine
from support.drivers import lavapipe
from support.harness import BUILD, VKHONE, check_all, require, run, scratch

KERNEL = BUILD / "kernels/median-filter.spv"


def dos(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows:
    """The package and a game, in folders with awkward names."""

    def __init__(self, folder, run_in_wine):
        self.folder = folder / "my fïles 原神"
        self.prefix = unpack("*.zip", self.folder / "vkhone")
        self.report = self.folder / "report.jsonl"
        for name in ("workload.exe", "vulkan-1.dll"):
            shutil.copy(BUILDS / "windows/programs" / name, self.folder)
        shutil.copy(self.folder / "vulkan-1.dll", self.prefix / "bin")
        self.game = dos(self.folder / "workload.exe")
        # The Linux loader below Wine must find no layer, or that could pass for the DLL.
        hidden = {
            f"XDG_{name}": "/nonexistent" for name in ("DATA_DIRS", "DATA_HOME", "CONFIG_DIRS", "CONFIG_HOME")
        }
        self.run = partial(run_in_wine, **lavapipe(), **hidden, LC_ALL="C.UTF-8")
        self.vkhone = partial(self.run, self.prefix / "bin/vkhone.exe")

    def play(self, **variables):
        """Wine hands on a variable VK_NAME only if it is called WINEVK_NAME."""
        return self.run(self.game, *WORK, WINEVK_HONE_REPORT=dos(self.report), **variables)

    def under_vkhone(self, *options, program=None):
        program = program or (self.game, *WORK)
        return check_workload(
            self.vkhone("run", "--report", dos(self.report), *options, "--", *program), self.report
        )


def files(windows):
    layer = "vkNegotiateLoaderLayerInterfaceVersion"
    exports = {"bin/VkLayer_hone_optimizer.dll": layer, "bin32/VkLayer_hone_optimizer.dll": layer}
    for name, export in (exports | {"bin/libvkhone.dll": "vkhone_optimize"}).items():
        text = run("x86_64-w64-mingw32-objdump", "--private-headers", windows.prefix / name).stdout
        needs = {name.lower() for name in re.findall(r"DLL Name: (\S+)", text)}
        require(needs <= {"kernel32.dll", "advapi32.dll", "msvcrt.dll"}, f"{name} needs {needs}")
        exported = re.findall(r"^\t\[ *\d+\] (\S+)$", text, re.MULTILINE)
        require(
            export in exported and all(e.startswith("vk") for e in exported), f"{name} exports {exported}"
        )


def command_line(windows):
    output = windows.folder.joinpath(*["a long name of a földer" * 4] * 3, "out.spv")
    output.parent.mkdir(parents=True)
    windows.vkhone("opt", dos(KERNEL), "-o", dos(output))
    for command in (("dis", output), ("diff", KERNEL, output), ("passes",)):
        here = run(VKHONE, *command, status=None)
        require(windows.vkhone(*command, status=here.returncode) == here.stdout, f"{command[0]} differs")
    complaint = windows.vkhone("opt", "C:\\nö such.spv", "-o", "x", status=1)
    require("C:\\nö such.spv" in complaint and "No such file" in complaint, complaint)


def usual_folders(windows):
    (user,) = (path.parent for path in PREFIX.glob("drive_c/users/*/AppData/Roaming"))
    places = {
        "user": user / "Roaming/vkhone/rules.d",
        "machine": PREFIX / "drive_c/ProgramData/vkhone/rules.d",
        "first": windows.folder / "first",
        "second": windows.folder / "second",
    }
    shutil.rmtree(user / "Local/vkhone", ignore_errors=True)
    try:
        for name, place in places.items():
            place.mkdir(parents=True, exist_ok=True)
            text = f"[{name}]\r\nexecutable = WORKLOAD.exe\r\npasses = zero-variables\r\n"
            (place / "é.rules").write_bytes(text.encode("utf-16"))
        for cache in ("miss", "hit"):
            for record in windows.under_vkhone("--rules", f"{dos(places['first'])};{dos(places['second'])}"):
                require(record["rules"] == ["machine", "user", "first", "second"], record)
                require(record["cache"] == cache, record)
    finally:
        for place in places.values():
            shutil.rmtree(place, ignore_errors=True)
    require(any((user / "Local/vkhone/cache").iterdir()), "the cache is elsewhere")
    require(
        f"removed {len(KERNELS)} entries" in windows.vkhone("cache", "clear"), "the cache was not cleared"
    )


def shared_cache(windows):
    start = f'start /b "" "%~dp0workload.exe" {" ".join(WORK)}\r\n'
    cache = ("--cache-dir", dos(windows.folder / "shared"))
    (windows.folder / "four.bat").write_text(start * 4)
    output = windows.vkhone("run", *cache, "--", dos(windows.folder / "four.bat"))
    require(
        output.count(" sum ") == 4 * len(KERNELS), f"vkhone did not wait for all that was started: {output}"
    )
    require(all(record["cache"] == "hit" for record in windows.under_vkhone(*cache)), "entries were lost")


def processes(windows):
    windows.vkhone("run", "--", "cmd.exe", "/c", "exit 7", status=7)
    windows.vkhone("run", "--", "no-such-program", status=127)
    word = 'a "b\\" c\\'
    echo = windows.vkhone("run", "--", dos(windows.prefix / "bin/vkhone.exe"), word, status=2)
    require(f"'{word}'" in echo, f"an argument changed on its way: {echo}")

    endless = f'start /b "" "{windows.game}" --cpu --repeats 1000000 copy-loop'
    result = windows.folder / "profile.json"
    windows.vkhone("profile", "--duration", "6", "--json", dos(result), "--", "cmd.exe", "/c", endless)
    require(json.loads(result.read_text())["pipelines"][0]["nanoseconds"] > 0, "nothing was timed")
    require("workload" not in windows.run("wmic", "process", "get", "name"), "it runs on")


def comparison(windows):
    result, page = windows.folder / "ab.json", windows.folder / "ab.html"
    work = (windows.game, "--cpu", "--repeats", "40", "copy-loop")
    windows.vkhone("ab", "--live", "--json", dos(result), "--html", dos(page), "--", *work)
    require(json.loads(result.read_text())["pipelines"], "no pipeline was compared")
    require("</html>" in page.read_text(), "the page is cut short")


def learning(windows):
    rules = windows.folder / "learned.rules"
    windows.vkhone("learn", "-o", dos(rules), "--", windows.game, "--cpu", "combiner")
    require("freeze = " in rules.read_text(), rules.read_text())


def other_commands(windows):
    require("Built 1 of 1" in windows.vkhone("stats", dos(KERNEL)), "stats built nothing")
    verdict = windows.vkhone(
        "bisect", "--", "cmd.exe", "/c", f'"{windows.game}" {" ".join(WORK)}', status=None
    )
    require("nothing to bisect" in verdict, verdict)


def registry(windows):
    windows.vkhone("unregister", "--machine")
    require(
        "register --machine" in windows.vkhone("doctor", status=None), "doctor does not say how to register"
    )
    windows.vkhone("register", "--machine")
    try:
        key = "HKLM\\Software\\Wow6432Node\\Khronos\\Vulkan\\ImplicitLayers"
        require("optimizer.32.json" in windows.run("reg", "query", key), "the 32-bit layer is not registered")
        require(windows.run("reg", "query", key).isascii(), "the real loader would garble the path")
        require("the loader finds the layer" in windows.vkhone("doctor"), "doctor does not see the entry")
        check_workload(windows.play(ENABLE_VKHONE=1), windows.report)
        logging = {"WINEVK_HONE_LOG": "debug", "WINEDEBUG": "-all,warn+seh"}
        output = windows.play(WINEVK_INSTANCE_LAYERS="VK_LAYER_HONE_optimizer", **logging)
        check_workload(output, windows.report)
        require(re.search(r"^vkhone: ", output, re.MULTILINE), f"standard error gets no log: {output}")
        require(re.search(r"OutputDebugString.*vkhone: ", output), f"a debugger gets no log: {output}")
    finally:
        windows.vkhone("unregister", "--machine")
    windows.play(ENABLE_VKHONE=1)
    require(not windows.report.exists(), "a layer ran though ours is not registered")


def linux_layer(folder, run_in_wine):
    """With Wine's own loader, as under Proton, a Windows program reaches the Linux layer."""
    game, report, rules = folder / "game.exe", folder / "report", folder / "rules"
    shutil.copy(BUILDS / "windows/programs/workload.exe", game)
    rules.write_text("[by-name]\nexecutable = game.exe\npasses = zero-variables\n")
    variables = lavapipe() | {"VK_HONE_REPORT": report, "VK_HONE_RULES": rules, "VK_HONE_CACHE_SIZE": 0}
    found = {"ENABLE_VKHONE": 1, "XDG_DATA_DIRS": f"{BUILD}/share:/usr/share"}
    for way in (found, {"wrapper": (VKHONE, "run", "--")}):
        for record in check_workload(run_in_wine(game, *WORK, **variables, **way), report):
            require(record["rules"] == ["by-name"], f"with {way}: {record}")


def main():
    with scratch() as folder, private_display(), wine(folder) as run_in_wine:
        windows = Windows(folder, run_in_wine)
        tests = (
            files,
            command_line,
            usual_folders,
            shared_cache,
            processes,
            comparison,
            learning,
            other_commands,
            registry,
        )
        cases = {
            "Linux layer": partial(linux_layer, folder, run_in_wine),
            "unit tests": partial(check_unit_tests, "windows", windows.run),
            "same output": partial(check_same_output, windows.vkhone),
        }
        check_all(cases | {test.__name__: partial(test, windows) for test in tests}, workers=1)


main()
