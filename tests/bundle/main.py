"""Runs the layer's driver tests and the tables of run times on this machine's Vulkan device."""

import argparse
import os
import sys
import time
import unittest

from bench import layer, workload
from layer import test_drivers
from support.harness import BUILD, Failure, environment, run

MODULE_SETS = ("kernels", "cases")


class OnThisDevice(test_drivers.OnNewLavapipe):
    """Needs no validation layer."""

    def surroundings(self):
        folders = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
        chosen = {"VK_DRIVER_FILES": None} | environment(**workload.NO_DRIVER_CACHES)
        return chosen | {
            "XDG_DATA_DIRS": f"{BUILD}/share:{folders}",
            "XDG_CACHE_HOME": self.folder,
            "XDG_CONFIG_HOME": self.folder,
        }

    def validated(self, *arguments, **variables):
        done = self.launch(*arguments, **self.surroundings(), **variables)
        return [int(line) for line in done.stdout.splitlines() if line.isdigit()], set()

    def check_driver(self):
        self.assertEqual(len(self.records("device")), 1)


def driver_tests_pass():
    tests = unittest.defaultTestLoader.loadTestsFromTestCase(OnThisDevice)
    return unittest.TextTestRunner(sys.stdout, descriptions=False, verbosity=2).run(tests).wasSuccessful()


def tables_print(rounds):
    sets = {name: sorted((BUILD / name).rglob("*.spv")) for name in MODULE_SETS}
    tables = (
        (workload.kernels, None),
        (workload.specialization, None),
        (workload.learned, None),
        (layer.cache, sets),
    )
    whole = True
    for table, subject in tables:
        try:
            table(subject, rounds)
        except Failure as failure:
            print(f"\nThe table '{table.__name__}' failed: {failure}")
            whole = False
    return whole


def main():
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument(
        "--rounds", type=int, default=5, choices=range(1, 100), metavar="N", help="for each table"
    )
    rounds = parser.parse_args().rounds
    # A driver must not find Python's copies of the system's libraries, which `run` put first.
    os.environ["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"].partition(":")[2]
    start = time.monotonic()

    probe = run(BUILD / "bin/vkhone-workload", "--groups=1", "--repeats=1", "copy-loop", status=None)
    print(run(BUILD / "bin/vkhone", "--version").stdout + probe.stderr, flush=True)
    if probe.returncode:
        sys.exit(probe.returncode)
    outcomes = (driver_tests_pass(), tables_print(rounds))
    print(f"\n{'Done' if all(outcomes) else 'FAILED'} in {time.monotonic() - start:.0f} seconds")
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
