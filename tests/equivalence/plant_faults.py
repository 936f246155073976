"""Shows that the equivalence checks can fail.

Plants one fault at a time in a copy of the sources, and runs the generated programs until one exposes it.
Exits 1 if a fault is missed, or if the text that it replaces is no longer there.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]

# Name: the file below src/, the right text, and the wrong one.
FAULTS = {
    "x + 0.0 is x": (
        "opt/fold/fold_algebra.c",
        "SpvOpFAdd   ? negative_zero",
        "SpvOpFAdd   ? 0 * negative_zero",
    ),
    "not (a > b) is a < b": (
        "opt/fold/fold_algebra.c",
        "{SpvOpSGreaterThan, SpvOpSLessThanEqual}",
        "{SpvOpSGreaterThan, SpvOpSLessThan}",
    ),
    "x >= x is false": ("opt/fold/fold_algebra.c", "op == SpvOpSGreaterThanEqual);", "false);"),
    "a shuffle's second vector is as long as its first": (
        "opt/fold/fold_vector.c",
        "is_second ? lanes_in(opt, operands[0]) : 0",
        "is_second ? count : 0",
    ),
    "flattening forgets that a condition is negated": (
        "opt/fold/flatten.c",
        "bool negated = branch.operands[IR_NEGATED];",
        "bool negated = false;",
    ),
    "subtraction commutes": (
        "opt/walk/cse.c",
        "return inst->flags & SPV_COMMUTATIVE &&",
        "return (inst->flags & SPV_COMMUTATIVE || inst->op == SpvOpISub) &&",
    ),
    "equal subgroup sums merge": (
        "spv/effects.def",
        "SpvOpGroupNonUniformIAdd, SPV_REMOVABLE",
        "SpvOpGroupNonUniformIAdd, VALUE",
    ),
    "buffers do not alias": (
        "opt/analysis/alias.c",
        "case SpvStorageClassStorageBuffer:",
        "case SpvStorageClassStorageBuffer: return REGION(REGION_FIRST_OUTPUT + root->origin % 7);",
    ),
    "references do not alias bound buffers": (
        "opt/analysis/alias.c",
        "case SpvStorageClassPhysicalStorageBuffer:",
        "case SpvStorageClassPhysicalStorageBuffer: return REGION(REGION_OTHER);",
    ),
    "fetches of a shared texel pass barriers": (
        "spv/effects.c",
        "{SpvImageOperandsNonPrivateTexelMask, SPV_PURE | SPV_DERIVATIVE, SPV_READS}",
        "{SpvImageOperandsNonPrivateTexelMask, 0, 0}",
    ),
    "an unread workgroup block goes with its initializer": (
        "ir/read/read.c",
        "initializes_shared_block(reader, variable))",
        "(initializes_shared_block(reader, variable) && false))",
    ),
    "a discard from HLSL leaves no helper": (
        "ir/read/flow.c",
        "inst.opcode == SpvOpKill && reader->is_from_hlsl",
        "inst.opcode == SpvOpKill && false",
    ),
    "a BufferBlock is read-only": (
        "opt/analysis/alias.c",
        "is_variable && !(root->flags & IR_BUFFER_BLOCK)",
        "is_variable",
    ),
    "pointer parameters do not alias": (
        "opt/analysis/alias.c",
        ": OWN_REGIONS;",
        ": REGION(REGION_FIRST_OWN + root->origin % 7);",
    ),
    "loads pass barriers": (
        "opt/analysis/alias.c",
        "return REGION(REGION_WORKGROUP);",
        "return REGION(REGION_FIRST_OWN);",
    ),
    "volatile accesses are ordinary": (
        "opt/analysis/alias.c",
        "if (mask & ~harmless)",
        "if (mask & ~(harmless | SpvMemoryAccessVolatileMask))",
    ),
    "a store that was read is dead once overwritten": (
        "opt/walk/memory.c",
        "opt->memory.unread &= ~read;",
        "",
    ),
    "a loop's writes are not noted at its head": (
        "opt/locals/promote.c",
        "memory_note_write(opt, loop->written);",
        "",
    ),
    "a store to a whole struct carries only its first member round a loop": (
        "opt/locals/promote.c",
        "for (uint32_t leaf = 0; leaf < count; leaf++)",
        "for (uint32_t leaf = 0; leaf < count && leaf < 1; leaf++)",
    ),
    "a copy is forwarded though its source was written": (
        "opt/forward/forward.c",
        "memory_may_reload(opt, value)",
        "!ir_is_in_closed_loop(opt->builder, value)",
    ),
    "a copy is forwarded though its elements were reordered": (
        "opt/forward/forward.c",
        "part.path[--part.count] != ir_uint(opt->module, i)",
        "!part.path[--part.count]",
    ),
    "constant tables are mixed up": (
        "opt/locals/constant_tables.c",
        "ir_global_index(constant)",
        "ir_global_index(type_of(opt, constant))",
    ),
    "a store with two dynamic indices ignores the first": (
        "opt/locals/index_to_select.c",
        "if (condition)",
        "if (condition && false)",
    ),
    "a loop's counters step one after the other": (
        "opt/analysis/trip_count.c",
        "has_changed |= next[i].is_known",
        "has_changed = true, simulation->counters[i] = next[i], has_changed |= next[i].is_known",
    ),
    "a copy is read from a loop that has been left": (
        "opt/walk/memory.c",
        "!ir_is_in_closed_loop(opt->builder, load) &&",
        "",
    ),
    "the two tables of a branch are swapped": (
        "opt/forward/choices.c",
        "choice->condition, if_true, if_false, 0)",
        "choice->condition, if_false, if_true, 0)",
    ),
    "a choice forgets that its condition is negated": (
        "opt/forward/choices.c",
        "choice->condition, choice->negated,",
        "choice->condition, false,",
    ),
    "a choice by a select takes the wrong side": (
        "opt/forward/choices.c",
        "SPV_SELECT_FALSE : SPV_SELECT_TRUE",
        "SPV_SELECT_TRUE : SPV_SELECT_FALSE",
    ),
    "a choice repeats a load though its source was written": (
        "opt/forward/choices.c",
        "memory_may_reload(how->opt, term->value)",
        "!ir_is_in_closed_loop(how->opt->builder, term->value)",
    ),
    "interleaved formulas take turns in the wrong order": (
        "opt/forward/elements.c",
        "wanted = ir_uint(module, i)",
        "wanted = ir_uint(module, period - i)",
    ),
    "a copy loop is forwarded though its source was written": (
        "opt/forward/fills.c",
        "memory_is_unwritten(how->opt, inst.operands[SPV_POINTER], fill->loop->opener)",
        "true",
    ),
    "a copy loop that stops early leaves nothing older": (
        "opt/forward/fills.c",
        "!is_fresh(fill)",
        "(!is_fresh(fill) && false)",
    ),
    "a copy loop in an arm always runs": (
        "opt/forward/fills.c",
        "!dominates_end(&body->insts, &loop)",
        "(!dominates_end(&body->insts, &loop) && false)",
    ),
    "the parts that a copy loop stores are read in reverse": (
        "opt/forward/fills.c",
        "= ir_uint(opt->module, i);",
        "= ir_uint(opt->module, count - 1 - i);",
    ),
    "every copy loop starts from 0": ("opt/analysis/trip_count.c", " && first == 0;", ";"),
    "a counter is uniform wherever it starts": (
        "opt/forward/remake.c",
        "agreement_on(opt, def.operands[IR_EDGE_ENTRY], steps)",
        "AGREES",
    ),
    "a counter is uniform after its loop": (
        "opt/forward/remake.c",
        " && !ir_is_in_closed_loop(opt->builder, value)",
        "",
    ),
    "the counters in a vector's lanes are mixed up": (
        "opt/analysis/trip_count.c",
        "ir_same_lane(counter->phi, phi)",
        "counter->phi.value == phi.value",
    ),
    "a lane that a branch or an inner loop changes is invariant": (
        "ir/lanes.h",
        "return ir_same_lane(ir_as_component(module, body, back), lane);",
        "return back.index == lane.index && ir_def(module, body, back.value)->op == SpvOpPhi;",
    ),
    "a Private array that is stored is a table": (
        "opt/locals/constant_tables.c",
        " || local->store_count)",
        ")",
    ),
    "a load from a table takes the wrong entry": (
        "opt/locals/constant_tables.c",
        "ir_constant_part(opt->module, entry, index)",
        "ir_constant_part(opt->module, entry, index / 2)",
    ),
    "a mask may reach the lowest bit of a product": (
        "opt/fold/fold_algebra.c",
        "mask->bits < (product.bits",
        "mask->bits <= (product.bits",
    ),
    "a split switch tests one literal of each case": (
        "opt/fold/fold_switch.c",
        "i ? emit_binary(opt, SpvOpLogicalOr",
        "false ? emit_binary(opt, SpvOpLogicalOr",
    ),
    "the stores of every first arm are forgotten": (
        "opt/walk/memory.c",
        "opt->builder->edges.count == mark.edge_count",
        "opt->builder->edges.count >= mark.edge_count",
    ),
    "unrolling drops the test at a loop's end": ("opt/unroll/unroll.c", "if (condition) {", "if (false) {"),
    "a call that kills is inlined into a continue construct": (
        "opt/inline.c",
        "!(callee->may_abort && opt->builder->continuing) &&",
        "",
    ),
    "the flag of the last far exit is not tested": (
        "opt/legalize.c",
        "if (!next && !goes_on) {",
        "if (!next) {",
    ),
    "an exit from a guard whose arms join raises no flag": (
        "opt/legalize.c",
        "ir_bool(opt->module, !arrives)",
        "ir_bool(opt->module, !arrives && constructs[obstacle].kind != CONSTRUCT_WRAP)",
    ),
    "a store writes back what was loaded, whatever came between": (
        "opt/walk/memory.c",
        "memory_may_reload(opt, value);",
        "true;",
    ),
    "a loop's last round never reaches its other exits": (
        "opt/analysis/range.c",
        "loop->passes - (has_passed && loop->passes)",
        "loop->passes - (has_passed && loop->passes) - (loop->passes > 1)",
    ),
    "a loop of two rounds has one": ("opt/fold/fold_loops.c", "loop->passes != 1", "loop->passes - 1 > 1"),
    "a far exit may cross a switch": ("opt/legalize.c", " || (op != IR_IF && target_op != IR_LOOP)", ""),
    "a specialization value is cut to 32 bits": (
        "opt/specialize.c",
        "fix_scalar(opt, value, bits);\n    opt",
        "fix_scalar(opt, value, (uint32_t)bits);\n    opt",
    ),
    "a guard passes if either test does": ("opt/freeze/guard.c", "SpvOpLogicalAnd", "SpvOpLogicalOr"),
    "a guard ignores the upper word of a 64-bit member": (
        "opt/freeze/guard.c",
        "if (width == 64) {",
        "if (width == 64) { ir_value two = ADD(guard, SpvOpBitcast, ir_vector_type(module, word_type, 2), value);"
        " return add_equal(guard, ADD(guard, SpvOpCompositeExtract, word_type, two, 0), bits);",
    ),
    "a guard compares floats by value": (
        "opt/freeze/guard.c",
        "    if (width == 16 && ir_has",
        "    if (width == 32 && !(bits << 33)) return ADD(guard, SpvOpFOrdEqual, ir_bool_type(module), value,"
        " ADD(guard, SpvOpBitcast, field->type, ir_uint(module, 0)));\n    if (width == 16 && ir_has",
    ),
    "a guard shares a test of another value": (
        "opt/freeze/guard.c",
        "items[field].bits == leader->values.items[field].bits",
        "items[field].bits / 2 == leader->values.items[field].bits / 2",
    ),
    "a guard makes all its tests at once": ("opt/freeze/variant.c", "variant->stage++;", ""),
    "a guard reads past what the code surely reads": (
        "opt/freeze/variant.c",
        "furthest && furthest->offset >= word.offset",
        "furthest != NULL",
    ),
    "a guard takes a read after a break for sure": (
        "opt/freeze/variant.c",
        "return inst->link;",
        "return 0;",
    ),
    "a guard's copy for an early exit stays": (
        "opt/freeze/guard.c",
        "condition, !exit.leaves_on,",
        "condition, exit.leaves_on,",
    ),
    "a guard's matrices are all stored by columns": (
        "opt/freeze/fields.c",
        "SpvDecorationRowMajor) != ABSENT",
        "SpvDecorationRowMajor) == 7",
    ),
}


def first_failure(build, arguments):
    """The seed of the first program that fails and what it showed, or None."""
    jobs = f"-j{arguments.jobs}"
    subprocess.run(
        ["cmake", "--build", build, "--target", "equivalence", jobs], check=True, capture_output=True
    )
    program = build / "tests/equivalence/equivalence"
    options = [f"--count={arguments.count}", "--lists=4", "--failures=1"]
    done = subprocess.run([program, "programs", *options], capture_output=True, text=True, check=False)
    found = re.search(r"^program (\d+): (\w+)|^a process ended", done.stdout, re.MULTILINE)
    return found and found.group()


def is_stale(name):
    """Whether the text that a fault replaces no longer stands exactly once in its file."""
    file, right, _ = FAULTS[name]
    path = SOURCE / "src" / file
    return not path.exists() or path.read_text().count(right) != 1


def verdict_on(name, copy, build, arguments):
    file, right, wrong = FAULTS[name]
    path = copy / "src" / file
    text = path.read_text()
    path.write_text(text.replace(right, wrong))
    try:
        failure = first_failure(build, arguments)
    finally:
        path.write_text(text)
    return f"caught by {failure}" if failure else "missed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="plant only the faults whose names hold one of these")
    parser.add_argument("--count", type=int, default=3000, help="of programs to try on each fault")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="of compilers")
    parser.add_argument("--dry-run", action="store_true", help="only check that each still fits its source")
    arguments = parser.parse_args()
    names = [name for name in FAULTS if any(word in name for word in arguments.words or [""])]
    if stale := [f"stale: {name} ({FAULTS[name][0]})" for name in names if is_stale(name)]:
        sys.exit("\n".join(stale))
    if arguments.dry_run:
        print(f"{len(names)} faults fit their sources")
        return

    with tempfile.TemporaryDirectory(prefix="vkhone-") as work:
        copy, build = Path(work, "source"), Path(work, "build")
        shutil.copytree(SOURCE, copy, ignore=shutil.ignore_patterns(".git", "build"))
        configure = ["cmake", "-S", copy, "-B", build, "-DCMAKE_C_FLAGS_RELEASE=-O1"]
        subprocess.run(configure, check=True, capture_output=True)
        if failure := first_failure(build, arguments):
            sys.exit(f"it fails with no fault planted: {failure}")
        caught = 0
        for name in names:
            verdict = verdict_on(name, copy, build, arguments)
            print(f"{name}: {verdict}", flush=True)
            caught += verdict.startswith("caught")
    print(f"{caught} of {len(names)} caught")
    sys.exit(caught < len(names))


if __name__ == "__main__":
    main()
