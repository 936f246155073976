#include "opt/freeze/early_exits.h"

static uint32_t after_exit(const struct ir_body *body, uint32_t exit) {
    return ir_phis_end(body, body->insts.items[exit].link);
}

/* The length of an arm that has no branch and after which the invocation only ends; otherwise UINT32_MAX. */
static uint32_t leaving_length(const struct ir_body *body, uint32_t marker) {
    const struct ir_inst *insts = body->insts.items;
    uint32_t last = insts[marker].link - 1;
    for (uint32_t i = marker + 1; i < last; i++)
        if (ir_is_control(insts[i].op))
            return UINT32_MAX;
    uint32_t end = last;
    while (insts[end].op == IR_EXIT)
        end = ir_skip_nops(insts, after_exit(body, end));
    return insts[end].flags & SPV_TERMINATES ? last - marker : UINT32_MAX;
}

static bool may_repeat(const struct ir_inst *inst) {
    return inst->flags & SPV_PURE || inst->op == SpvOpNop || inst->op == SpvOpVariable ||
           inst->op == IR_BLOCK || (inst->op == SpvOpLoad && inst->flags & SPV_REMOVABLE);
}

struct early_exits early_exits_find(const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    struct early_exits exits = {0};
    for (uint32_t i = 1; exits.count < MAX_EARLY_EXITS; i++) {
        if (insts[i].op == IR_EXIT) {
            i = insts[i].link;
        } else if (insts[i].op == IR_IF) {
            uint32_t lengths[2] = {leaving_length(body, i), leaving_length(body, insts[i].link)};
            bool second_leaves = lengths[1] < lengths[0];
            if (lengths[second_leaves] == UINT32_MAX)
                break;
            exits.items[exits.count++] =
                (struct early_exit){i, second_leaves == insts[i].operands[IR_NEGATED]};
            i = second_leaves ? i : insts[i].link;
        } else if (!may_repeat(&insts[i])) {
            break;
        }
    }
    return exits;
}

void early_exits_decide(struct ir_module *module, const struct early_exits *exits, uint32_t passed,
                        struct ir_body *copy) {
    for (uint32_t i = 0; i < exits->count && i <= passed; i++) {
        struct ir_inst *branch = &copy->insts.items[exits->items[i].position];
        branch->operands = job_copy_words(module->job, branch->operands, branch->count);
        branch->operands[IR_CONDITION] = ir_bool(module, exits->items[i].leaves_on == (i == passed));
    }
}
