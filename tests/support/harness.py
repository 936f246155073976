"""Where things are, running programs, skipping, and counting cases."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VKHONE_BUILD") or SOURCE / "build")
VKHONE = BUILD / "bin/vkhone"
INTERPRETER = BUILD / "tests/interpreter/interpret"
NEW_TOOLS = Path(os.environ["VKHONE_NEW_TOOLS"]) if os.environ.get("VKHONE_NEW_TOOLS") else None
SKIPPED = 77


class Failure(AssertionError):
    """What was checked does not hold."""


Skip = unittest.SkipTest


def skip(reason):
    """Ends the whole test program as skipped."""
    print(f"skipped: {reason}")
    sys.exit(SKIPPED)


def corpus_folders():
    """The folders of VKHONE_CORPUS. Without any, it ends the test program as skipped."""
    folders = [Path(name) for name in os.environ.get("VKHONE_CORPUS", "").split(":") if name]
    if not folders:
        skip("VKHONE_CORPUS is not set")
    return folders


def require(condition, complaint):
    if not condition:
        raise Failure(complaint)


def tool(name):
    """The program from VKHONE_NEW_TOOLS if it is there, else from PATH. Raises Skip if there is none."""
    found = (NEW_TOOLS and shutil.which(name, path=NEW_TOOLS / "bin")) or shutil.which(name)
    if not found:
        raise Skip(f"{name} is not installed")
    return found


def environment(**changes):
    """This process's environment with `changes`, less whatever would configure vkhone or load a layer."""
    unwanted = ("VK_HONE_", "ENABLE_VKHONE", "DISABLE_VKHONE", "VK_INSTANCE_LAYERS", "VK_LAYER_SETTINGS_PATH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    return kept | {name: str(value) for name, value in changes.items()}


def run(*command, status=0, timeout=120, **options):
    """Runs a command and captures its text. Fails unless it exits with `status`; None allows any."""
    words = [str(word) for word in command]
    options = {"text": True, "errors": "replace", "env": environment()} | options
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    name = Path(words[0]).name
    try:
        done = subprocess.run(words, capture_output=True, timeout=timeout, check=False, **options)
    except subprocess.TimeoutExpired:
        raise Failure(f"{name} took more than {timeout} s") from None
    if status is not None and done.returncode != status:
        raise Failure(f"{name} exited {done.returncode}: {(done.stdout + done.stderr).strip()[-2000:]}")
    return done


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="vkhone-") as name:
        yield Path(name)


def shader_records(report):
    """The shader records of a report file, which need not exist."""
    lines = report.read_text().splitlines() if report.exists() else []
    return [record for record in map(json.loads, lines) if record["event"] == "shader"]


def in_parallel(function, items, workers=None):
    with ThreadPoolExecutor(workers or len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


def check_all(cases, workers=None):
    """Runs {name: function} on every core, prints what the functions return or raise, and exits."""

    def outcome(name):
        try:
            verdict, note = "passed", cases[name]()
        except Skip as reason:
            verdict, note = "skipped", reason
        except Failure as failure:
            verdict, note = "failed", failure
        if note:
            print(f"{name}: {verdict}: {note}", flush=True)
        return verdict

    verdicts = in_parallel(outcome, cases, workers)
    passed, failed, skipped = map(verdicts.count, ("passed", "failed", "skipped"))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    sys.exit(1 if failed else 0 if passed else SKIPPED)
