"""What must hold for any module, with its debug names and without.

`dis` gives text that spirv-as turns into the same words. `diff` finds no change in a rearranged module, and
finds every random edit. Over pairs named *_src and *_dst, it prints no more than spirv-diff does.
"""

import argparse
import re
from functools import partial
from pathlib import Path
from random import Random

from assembly import assemble, changed_lines, edited, fingerprint, parse, rearranged, unparse

from support.harness import (
    VKHONE,
    Failure,
    Skip,
    check_all,
    corpus_folders,
    require,
    run,
    scratch,
    tool,
)
from support.spirv import all_modules

EDITS = 3
DIFFERENT, TROUBLE = 1, 2


def without_generator_and_bound(module):
    data = module.read_bytes()
    return data[:8] + data[16:]


def check_edits(old, lines, random, build):
    before = fingerprint(lines)
    left = EDITS
    for _ in range(10 * EDITS):
        changed = edited(lines, random)
        if not left or changed == lines or fingerprint(changed) == before:
            continue
        try:
            new = build(unparse(changed), "edited")
        except Failure:
            continue  # such as a constant whose type is no longer one
        done = run(VKHONE, "diff", old, new, status=None)
        if done.returncode == TROUBLE and run(tool("spirv-dis"), new, status=None).returncode:
            continue  # the edit broke the grammar
        edit = [line for line in changed if line not in lines]
        require(done.returncode == DIFFERENT, f"exit status {done.returncode} after {edit}: {done.stderr}")
        left -= 1


def check_module(module, thoroughly, seed):
    text = run(VKHONE, "dis", module).stdout
    with scratch() as folder:

        def build(assembly, name):
            return assemble(assembly, folder / f"{name}.spv", re.search(r"Version: (\S+)", text)[1])

        try:
            again = build(text, "again")
        except Failure:
            if run(tool("spirv-dis"), module, status=None).returncode:
                raise Skip("it is newer than the installed SPIRV-Tools") from None
            raise
        require(without_generator_and_bound(again) == without_generator_and_bound(module), "dis changes it")
        if not thoroughly:
            return
        named = build(run(VKHONE, "dis", "--names", module).stdout, "named")
        require(not changed_lines(module, named), "dis --names changes it")

        random = Random(f"{seed} {module.name}")
        whole = parse(text)
        for lines in whole, [line for line in whole if line[0] not in ("OpName", "OpMemberName")]:
            old = build(unparse(lines), "old")
            changes = changed_lines(old, build(unparse(rearranged(lines, random)), "rearranged"))
            require(not changes, f"rearranging shows as {changes[:10]}")
            check_edits(old, lines, random, build)


def check_against_peer(pairs):
    ours = theirs = 0
    for old, new in pairs:
        ours += len(changed_lines(old, new))
        theirs += len(re.findall(r"^[-+][^;]", run(tool("spirv-diff"), old, new).stdout, re.MULTILINE))
    figures = f"{ours} changed lines over {len(pairs)} pairs; spirv-diff has {theirs}"
    require(ours <= theirs, figures)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="default: VKHONE_CORPUS")
    parser.add_argument("--sample", type=int, help="checks diff on only so many modules")
    parser.add_argument("--seed", default="0")
    arguments = parser.parse_args()
    folders = arguments.folders or corpus_folders()

    with scratch() as assembled:
        modules = all_modules(folders, assembled)
        require(modules, "there are no modules")
        sample = Random(arguments.seed).sample(modules, min(arguments.sample or len(modules), len(modules)))
        cases = {
            str(module): partial(check_module, module, module in sample, arguments.seed) for module in modules
        }
        pairs = [(old, old.with_stem(old.stem[:-3] + "dst")) for old in modules if old.stem.endswith("_src")]
        if pairs:
            cases["pairs"] = partial(check_against_peer, pairs)
        check_all(cases)


main()
