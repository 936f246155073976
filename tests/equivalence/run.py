"""The quick equivalence checks.

programs   generated programs, in the interpreter
cases      the shaders of tests/cases, under every pass list
corpus     the modules below VKHONE_CORPUS that the interpreter can run
driver     generated programs on lavapipe, and through the newest spirv-val
"""

import argparse
import os
import re
import subprocess
import sys
from functools import partial

from corpus.check import new_error
from support.commands import WORKLOAD
from support.drivers import DRIVERS
from support.harness import (
    BUILD,
    INTERPRETER,
    Failure,
    Skip,
    check_all,
    corpus_folders,
    environment,
    require,
    run,
    scratch,
    skip,
)
from support.spirv import all_modules, optimize

EQUIVALENCE = BUILD / "tests/equivalence/equivalence"
JOBS = f"--jobs={len(os.sched_getaffinity(0))}"
SLOWDOWN = 5 if os.environ.get("VKHONE_SANITIZE") else 1


def equivalence(*arguments):
    done = subprocess.run([EQUIVALENCE, JOBS, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout, end="")
    if done.returncode:
        sys.exit(1)
    return done.stdout


def check_programs(_):
    save = f"--save={BUILD / 'equivalence-failures'}"
    equivalence("programs", f"--count={100 // SLOWDOWN}", save)
    tally = equivalence("programs", "--first=1001", f"--count={1500 // SLOWDOWN}", "--lists=2", save)
    idle = re.findall(r"(\S+) 0\b", re.search("fired:(.*)", tally)[1])
    require(not idle, f"no program made these fire: {', '.join(idle)}")


def check_cases(_):
    equivalence("modules", *sorted((BUILD / "cases").glob("*.spv")))


def check_corpus(_):
    with scratch() as work:
        equivalence("modules", "--lists=0", *all_modules(corpus_folders(), work))


def check_on_driver(module, variables):
    def on_driver(path):
        return run(WORKLOAD, "dispatch", path, env=environment(**variables)).stdout

    optimized = optimize(module, module.with_suffix(".out"))
    error = new_error(module, optimized)
    require(not error, error)
    expected = run(INTERPRETER, "dispatch", module).stdout
    try:
        require(on_driver(module) == expected, "it disagrees with the interpreter")
    except Failure as failure:
        raise Skip(f"the driver fails on the original: {str(failure)[:200]}") from None
    require(on_driver(optimized) == expected, "the driver gives other results once it is optimized")


def check_driver(arguments):
    try:
        variables = DRIVERS[arguments.driver]()
    except Skip as reason:
        skip(reason)
    with scratch() as work:
        run(EQUIVALENCE, "write", "--for-driver", f"--count={arguments.count}", f"--save={work}")
        check_all({path.stem: partial(check_on_driver, path, variables) for path in work.glob("*.spv")})


def main():
    checks = {
        "programs": check_programs,
        "cases": check_cases,
        "corpus": check_corpus,
        "driver": check_driver,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--count", type=int, default=25, help="of programs on the driver")
    parser.add_argument("--driver", choices=DRIVERS, default="lavapipe")
    arguments = parser.parse_args()
    if not EQUIVALENCE.exists():
        skip("the libraries of glslang and SPIRV-Tools were not found when this was built")
    checks[arguments.check](arguments)


if __name__ == "__main__":
    main()
