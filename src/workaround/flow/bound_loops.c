/*
 * Ends each loop after N rounds, so that one that runs away no longer hangs the GPU:
 *
 *     while (test) body;    =>    for (rounds = 0; test && rounds < N; rounds++) body;
 *
 * A loop that opens with a test leaves by that test, and any other at the end of a round. So a loop that
 * needs no more than N rounds is left by the same edge as before, with the same values.
 */
#include "edit/flow.h"
#include "spv/effects.h"
#include "workaround/rewrite.h"

struct bounding {
    struct workaround *workaround;
    struct flow flow;
    struct counter {
        struct edit_node *finished; /* a phi: the rounds before this one */
        uint32_t begun;             /* one more */
        bool leaves_by_test;
    } * counters; /* for each block that is a loop's header */
    bool *seen;   /* for each block */
    flow_block_vector targets;
};

/* Emits whether a number of rounds is all that a loop may have. */
static uint32_t is_enough(const struct bounding *bounding, uint32_t rounds) {
    struct edit *edit = bounding->flow.edit;
    return EDIT_EMIT(edit, SpvOpUGreaterThanEqual, edit_bool_type(edit, 1), rounds,
                     edit_uint(edit, bounding->workaround->argument.number));
}

static bool has_effects(const struct edit *edit, const struct flow_block *block) {
    for (const struct edit_node *node = block->label->next; node != block->ending; node = node->next)
        if (!(edit_effects(edit, node) & SPV_REMOVABLE) && node->opcode != SpvOpPhi &&
            node->opcode != SpvOpLine && node->opcode != SpvOpNoLine && !edit_is_nonsemantic(edit, node))
            return true;
    return false;
}

static bool only_breaks(const struct edit *edit, const struct flow_block *block,
                        const struct flow_block *loop) {
    return block == loop->merge ||
           (block->terminator->opcode == SpvOpBranch && !has_effects(edit, block) &&
            edit_word(edit, block->terminator, SPV_OPERAND) == loop->merge->label->result);
}

/* Whether a selection only computes values, as the short circuit of `a && b` does. */
static bool is_expression(struct bounding *bounding, const struct flow_block *header) {
    struct flow *flow = &bounding->flow;
    flow_block_vector pending = {0};
    flow_successors(flow, header, &pending);
    while (pending.count) {
        const struct flow_block *block = VECTOR_POP(pending);
        bool *seen = &bounding->seen[block - flow->blocks.items];
        if (block == header->merge)
            continue;
        if (block->loop != header->loop || block->continuing || flow_is_loop(block))
            return false;
        if (*seen)
            continue;
        *seen = true;
        if (has_effects(flow->edit, block))
            return false;
        flow_successors(flow, block, &bounding->targets);
        VECTOR_APPEND(flow->edit->job, pending, bounding->targets.items, bounding->targets.count);
    }
    return true;
}

/* The block's successor that leaves the loop, if it has two. */
static struct flow_block *exit_of(struct bounding *bounding, const struct flow_block *block,
                                  const struct flow_block *loop) {
    flow_successors(&bounding->flow, block, &bounding->targets);
    for (uint32_t i = 0; block->terminator->opcode == SpvOpBranchConditional && i < bounding->targets.count;
         i++)
        if (only_breaks(bounding->flow.edit, bounding->targets.items[i], loop))
            return bounding->targets.items[i];
    return NULL;
}

/* The test of a `while` may have effects. An `if (...) break;` that follows any is part of the body. */
static bool limit_opening_test(struct bounding *bounding, const struct flow_block *loop, uint32_t finished) {
    struct edit *edit = bounding->flow.edit;
    bool follows_effects = false;
    const struct flow_block *block = loop;
    do {
        bool is_selection = block->merge && block != loop;
        follows_effects |= has_effects(edit, block);
        struct flow_block *exit = exit_of(bounding, block, loop);
        if (exit) {
            if (flow_repeats(edit, block, loop) || (follows_effects && is_selection))
                return false;
            edit_place_before(edit, block->ending);
            flow_also_branch_if(&bounding->flow, block, exit, is_enough(bounding, finished));
            return true;
        }
        if (block->terminator->opcode == SpvOpBranch)
            block = bounding->targets.items[0];
        else
            block = is_selection && is_expression(bounding, block) ? block->merge : NULL;
    } while (block && block->loop == loop && !flow_is_loop(block));
    return false;
}

static struct counter start_counting(struct bounding *bounding, const struct flow_block *loop) {
    struct edit *edit = bounding->flow.edit;
    uint32_t uint_type = edit_uint_type(edit, 1);
    edit_place_after(edit, loop->label);
    uint32_t finished = EDIT_EMIT(edit, SpvOpPhi, uint_type);
    edit_place_before(edit, loop->ending);
    uint32_t begun = EDIT_EMIT(edit, SpvOpIAdd, uint_type, finished, edit_uint(edit, 1));
    flow_drop_loop_controls(edit, loop->ending,
                            SpvLoopControlMinIterationsMask | SpvLoopControlIterationMultipleMask);
    bounding->workaround->rewrites++;
    return (struct counter){edit_definition(edit, finished), begun,
                            limit_opening_test(bounding, loop, finished)};
}

static void count_edge(struct bounding *bounding, const struct flow_block *from,
                       const struct flow_block *loop) {
    struct edit *edit = bounding->flow.edit;
    const struct counter *counter = &bounding->counters[loop - bounding->flow.blocks.items];
    struct edit_node *phi = counter->finished;
    if (phi->operand_count && phi->operands[phi->operand_count - 1] == from->label->result)
        return;
    bool repeats = flow_repeats(edit, from, loop);
    edit_add_operands(edit, phi,
                      EDIT_WORDS(repeats ? counter->begun : edit_uint(edit, 0), from->label->result));
    if (repeats && !counter->leaves_by_test) {
        edit_place_before(edit, from->ending);
        flow_also_branch_if(&bounding->flow, from, loop->merge, is_enough(bounding, counter->begun));
    }
}

void workaround_bound_loops(struct workaround *workaround) {
    struct bounding bounding = {.workaround = workaround, .flow = {.edit = workaround->edit}};
    for (struct flow *flow = &bounding.flow; flow_next_function(flow); flow_repair(flow)) {
        bounding.counters = JOB_NEW(flow->edit->job, struct counter, flow->blocks.count);
        bounding.seen = JOB_NEW(flow->edit->job, bool, flow->blocks.count);
        for (uint32_t i = 0; i < flow->blocks.count; i++)
            if (flow_is_loop(&flow->blocks.items[i]))
                bounding.counters[i] = start_counting(&bounding, &flow->blocks.items[i]);
        for (uint32_t i = 0; i < flow->blocks.count; i++) {
            flow_successors(flow, &flow->blocks.items[i], &bounding.targets);
            for (uint32_t t = 0; t < bounding.targets.count; t++)
                if (flow_is_loop(bounding.targets.items[t]))
                    count_edge(&bounding, &flow->blocks.items[i], bounding.targets.items[t]);
        }
    }
}
