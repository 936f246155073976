"""Puts other people's modules through `vkhone opt`.

At most 1% may be skipped, and no output may have a kind of spirv-val error that its input lacks.
"""

import argparse
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

from support.harness import VKHONE, corpus_folders, in_parallel, run, scratch, shader_records, tool
from support.spirv import module_sets

# spirv-val stops at its first error. Where a Vulkan rule stops it, the laxer views see what lies beyond.
VIEWS = (
    (tool("spirv-val"), "--target-env", "vulkan1.3", "--scalar-block-layout"),
    (tool("spirv-val"), "--target-env", "spv1.6", "--skip-block-layout"),
    (shutil.which("spirv-val") or tool("spirv-val"), "--target-env", "spv1.6", "--skip-block-layout"),
)


def kind_of(error):
    """An error without what differs between its instances: ids, names and positions."""
    rule = re.search(r"VUID-[\w-]+", error)
    return rule.group() if rule else re.sub(r"'[^']*'|\[%[^]]*\]|%\w+|\d+", "#", error.partition("\n")[0])


def new_error(given, optimized):
    for view in VIEWS:
        after = run(*view, optimized, status=None)
        if after.returncode == 0:
            break
        before = run(*view, given, status=None)
        if before.returncode == 0 or kind_of(before.stderr) != kind_of(after.stderr):
            return after.stderr.strip()
    return None


def optimize_all(modules, folder, passes):
    """Returns the report's record for each module; a crash is traced to the modules that cause it."""
    report = folder / "report.jsonl"
    report.unlink(missing_ok=True)
    command = (VKHONE, "opt", "--passes", passes, "--out-dir", folder, "--report", report)
    done = run(*command, *modules, status=None, timeout=300)
    if done.returncode in (0, 1) and "Sanitizer" not in done.stderr and "runtime error" not in done.stderr:
        records = {record["file"]: record for record in shader_records(report)}
        return [records.get(str(module), {"result": "skipped", "reason": "malformed"}) for module in modules]
    if len(modules) == 1:
        return [{"result": "crashed", "reason": f"exit status {done.returncode}: {done.stderr[:1000]}"}]
    half = len(modules) // 2
    return optimize_all(modules[:half], folder, passes) + optimize_all(modules[half:], folder, passes)


def check_set(modules, folder, passes):
    def verdict(pair):
        module, record = pair
        if record["result"] != "optimized":
            return record["result"], record["reason"]
        error = new_error(module, folder / module.name)
        return ("invalid", error) if error else ("optimized", None)

    folder.mkdir(parents=True, exist_ok=True)
    verdicts = in_parallel(verdict, zip(modules, optimize_all(modules, folder, passes), strict=True))
    for module, (result, note) in zip(modules, verdicts, strict=True):
        if note:
            print(f"{module}: {result}: {note}")
    return Counter(result for result, _ in verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of .spv and .spvasm; default: VKHONE_CORPUS")
    parser.add_argument("--passes", default="default")
    parser.add_argument("--out-dir", type=Path, help="keeps the outputs")
    arguments = parser.parse_args()
    folders = arguments.folders or corpus_folders()

    total = Counter()
    with scratch() as work:
        for name, modules in module_sets(folders, work / "assembled").items():
            counts = check_set(modules, (arguments.out_dir or work / "out") / name, arguments.passes)
            print(f"{name}: {', '.join(f'{n} {result}' for result, n in counts.items())}", flush=True)
            total += counts
    failed = total["invalid"] + total["crashed"]
    print(f"{total['optimized']} passed, {failed} failed, {total['skipped']} skipped")
    if not total or failed or total["skipped"] > total.total() / 100:
        sys.exit("there must be modules, none that fails, and at most 1% skipped")


if __name__ == "__main__":
    main()
