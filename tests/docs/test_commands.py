"""Runs every ```sh block of the manual, as a reader would in a fresh copy of the tree.

The README and the page on installing go first, and leave vkhone built and installed in a private home.
Each other page then runs in a folder of its own, which holds the files that the manual takes for granted.
"""

import re
import shutil
from functools import partial

from support.drivers import lavapipe
from support.harness import BUILD, SOURCE, check_all, environment, require, run, scratch, skip, tool
from support.spirv import optimize

FIRST_PAGES = ("README.md", "docs/install.md")

PROGRAMS = {
    "game": f'exec "{BUILD}/bin/vkhone-workload" --cpu --groups 1 --repeats 20 small-histogram',
    "sudo": 'test "$1" = apt-get && exec "$@" --simulate',  # a test must not change the machine
}

# Unoptimized, the copy builds in a third of the time. install.tree tries the optimized files.
TOOLCHAIN = 'set(CMAKE_C_FLAGS_RELEASE -O0 CACHE STRING "")\n'

# Runs that take minutes are cut short.
SHORTENINGS = (
    (r"--count \d+", "--count 3"),
    (r"--duration \d+ --skip \d+", "--duration 5"),
    (r'vkhone"? (ab|tune) (?!--live)', r"\g<0>--runs 2 "),
    (r"plant_faults.py", "plant_faults.py --help"),
)

# These install packages and take many minutes, or are running this test. What they start has tests of its
# own, so here they only have to know the options that they are given.
LONG_SCRIPTS = ("test", "test-ports", "package", "lint", "bench", "bench-ab", "apps", "fuzz")
OPTION_CHECK = """help=$("{script}" --help)
for word; do case $word in --*) grep -qwe "$word" <<<"$help" ;; esac; done"""


def write_program(path, text):
    path.write_text(f"#!/bin/bash\nset -e\n{text}\n")
    path.chmod(0o755)


def shortened(script):
    for pattern, shorter in SHORTENINGS:
        script = re.sub(pattern, shorter, script)
    return script


def copy_tree(checkout):
    names = run(tool("git"), "ls-files", "-z", "-co", "--exclude-standard", cwd=SOURCE).stdout
    for name in names.split("\0"):
        if (SOURCE / name).is_file():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, checkout / name)
    (checkout / "scripts/try").write_text(shortened((SOURCE / "scripts/try").read_text()))
    for name in LONG_SCRIPTS:
        write_program(checkout / "scripts" / name, OPTION_CHECK.format(script=SOURCE / "scripts" / name))


def furnish(folder, home):
    shutil.copytree(BUILD / "kernels", folder / "shaders")
    for name in ("shader.spv", "a.spv"):
        shutil.copy(BUILD / "kernels/median-filter.spv", folder / name)
    for name in ("optimized.spv", "b.spv"):
        optimize(folder / "a.spv", folder / name)
    (folder / "edited").mkdir()
    games_shader = BUILD / "kernels/small-histogram.spv"
    name = run(tool("xxh128sum"), games_shader).stdout.split()[0]
    optimize(games_shader, folder / f"edited/{name}.spv")
    (folder / "game").symlink_to(home / "bin/game")


def follow(page, folder, home):
    blocks = re.findall(r"^ *```sh\n(.*?)^ *```", (SOURCE / page).read_text(), re.MULTILINE | re.DOTALL)
    kept = {name: value for name, value in environment().items() if not name.startswith(("XDG_", "VKHONE_"))}
    variables = kept | lavapipe() | {"HOME": str(home), "CMAKE_TOOLCHAIN_FILE": str(home / "toolchain.cmake")}
    del variables["MESA_SHADER_CACHE_DISABLE"]  # the same pipelines are compiled dozens of times
    installed = "" if page in FIRST_PAGES else f"{home}/.local/bin:"
    variables["PATH"] = f"{installed}{home}/bin:{kept['PATH']}"
    script = shortened("exec >&2\n" + "".join(blocks))
    command = ("timeout", "-s", "KILL", 450 if page in FIRST_PAGES else 240, "bash", "-exc", script)
    done = run(*command, cwd=folder, env=variables, status=None, timeout=None)
    require(done.returncode == 0, f"{page}: exit status {done.returncode}:\n{done.stderr[-1500:]}")


def follow_apart(page, checkout, home):
    with scratch() as folder:
        for name in ("docs", "scripts", "tests"):
            (folder / name).symlink_to(checkout / name)
        (folder / "build").symlink_to(BUILD)  # this one has the tests' programs
        furnish(folder, home)
        follow(page, folder, home)


if not (SOURCE / ".git").exists():
    skip("this is not a git checkout")

with scratch() as home:
    checkout = home / "vkhone"
    copy_tree(checkout)
    (home / "toolchain.cmake").write_text(TOOLCHAIN)
    (home / "bin").mkdir()
    for name, text in PROGRAMS.items():
        write_program(home / "bin" / name, text)

    furnish(checkout, home)
    for page in FIRST_PAGES:
        follow(page, checkout, home)
    pages = sorted({f"docs/{path.name}" for path in SOURCE.glob("docs/*.md")} - set(FIRST_PAGES))
    check_all({page: partial(follow_apart, page, checkout, home) for page in pages}, workers=1)
