/*
 * Rewrites the exits that SPIR-V does not allow. A branch may leave only the innermost loop or switch, or
 * the innermost loop through switches; inlining and unrolling make exits that go farther. Such an exit
 * raises a flag and leaves one scope, and the flag is tested after that scope's end:
 *
 *     block { loop { if (c) exit block; }  A; }    =>    block { loop { if (c) { f = true; break; } }
 *                                                                if (f) exit block;  A; }
 *
 * A block that stays is written as a switch of one case, which Mesa compiles as a loop. So an exit also takes
 * a flag to get past a guard whose arms join again, after which both blocks can dissolve:
 *
 *     block { if (a) { if (b) exit;  A; }  B; }
 *         =>    block { block { if (a) { if (b) { f = true; exit; }  A; } }  if (f) exit;  B; }
 *
 * Each guard nests what follows it, so a long row of them is cut into such blocks too.
 *
 * The flag and the values bound for the label are slots, so the builder makes the phis that carry them.
 */
#include "opt/legalize.h"

/* The innermost construct that an exit to `target` may not cross, or `target` itself. */
static uint32_t first_obstacle(const struct optimizer *opt, uint32_t target) {
    const struct walk *walk = &opt->walk;
    uint32_t target_op = walk->insts[walk->constructs.items[target].opener].op;
    uint32_t index = walk->constructs.count - 1;
    for (; index > target; index--) {
        const struct construct *construct = &walk->constructs.items[index];
        uint32_t op = construct->kind == CONSTRUCT_WRAP ? IR_BLOCK : walk->insts[construct->opener].op;
        if (op == IR_LOOP || (op != IR_IF && target_op != IR_LOOP))
            break;
    }
    job_spend(opt->job, walk->constructs.count - index);
    return index;
}

static ir_slot flag_of(struct optimizer *opt, struct construct *target, enum ir_exit_kind kind) {
    if (!target->flags[kind]) {
        target->flags[kind] = ir_new_slots(opt->builder, 1, ir_bool_type(opt->module), IR_NEVER, 0) + 1;
        /* It has been false all along, so this is no change for the undo log. */
        VECTOR_LAST(opt->builder->slots).value = ir_bool(opt->module, false);
    }
    return target->flags[kind] - 1;
}

static void add_detour(struct optimizer *opt, struct construct *obstacle, uint32_t target,
                       enum ir_exit_kind kind) {
    struct walk *walk = &opt->walk;
    for (uint32_t next = obstacle->first_detour; next; next = walk->detours.items[next - 1].next) {
        job_spend(opt->job, 1);
        if (walk->detours.items[next - 1].construct == target && walk->detours.items[next - 1].kind == kind)
            return;
    }
    VECTOR_PUSH(opt->job, walk->detours, (struct detour){target, kind, obstacle->first_detour});
    obstacle->first_detour = walk->detours.count;
}

void legalize_exit(struct optimizer *opt, uint32_t target, enum ir_exit_kind kind) {
    struct construct *constructs = opt->walk.constructs.items;
    uint32_t obstacle = first_obstacle(opt, target);
    bool arrives = obstacle == target;
    if (!arrives || constructs[target].flags[kind]) {
        ir_value is_raised = ir_bool(opt->module, !arrives);
        ir_set(opt->builder, flag_of(opt, &constructs[target], kind), is_raised);
    }
    if (!arrives)
        add_detour(opt, &constructs[obstacle], target, kind);
    ir_exit(opt->builder, constructs[obstacle].scope, arrives ? kind : IR_TO_END);
}

void legalize_resume(struct optimizer *opt, const struct construct *left, uint32_t end) {
    struct walk *walk = &opt->walk;
    struct ir_builder *builder = opt->builder;
    /* If only detours reach the end, the last of them needs no test. */
    bool goes_on = opt->shape.details.items[end].edges > 0;
    for (uint32_t next = left->first_detour; next;) {
        struct detour detour = walk->detours.items[next - 1];
        ir_slot flag = flag_of(opt, &walk->constructs.items[detour.construct], detour.kind);
        next = detour.next;
        if (!next && !goes_on) {
            legalize_exit(opt, detour.construct, detour.kind);
            return;
        }
        ir_open_if(builder, ir_get(builder, flag), false, SpvSelectionControlNoneMask);
        legalize_exit(opt, detour.construct, detour.kind);
        ir_end_guard(builder);
        ir_set(builder, flag, ir_bool(opt->module, false));
    }
}
