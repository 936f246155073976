"""Usage: test_musl.py PACKAGES. The command line on musl. Debian has no loader or driver to run its layer on."""

from functools import partial

from ports.port import BUILDS, check_same_output
from support.harness import check_all, run

check_all({"same output": partial(check_same_output, partial(run, BUILDS / "musl/bin/vkhone"))})
