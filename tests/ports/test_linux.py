"""Usage: test_linux.py PACKAGES. The packages for x86-64 Linux, outside the checkout."""

from functools import partial

from install.installed import check_example, check_ffmpeg, check_files, check_symbols
from ports.port import check_needs, check_same_output, unpack
from support.harness import check_all, run, scratch


def tarball():
    with scratch() as folder:
        prefix = unpack("*.tar.gz", folder)
        for check in (check_files, check_symbols, check_example, check_ffmpeg):
            check(prefix)
        check_same_output(partial(run, prefix / "bin/vkhone"))
        return check_needs(prefix)


def deb():
    with scratch() as folder:
        prefix = unpack("*_amd64.deb", folder)
        check_files(prefix)
        run(prefix / "bin/vkhone", "passes")
        return check_needs(prefix)


check_all({"tarball": tarball, "deb": deb})
