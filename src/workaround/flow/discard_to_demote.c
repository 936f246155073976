/*
 * Lets a discarded fragment run on as a helper, so that its neighbours' derivatives stay defined:
 *
 *     if (a < 0.5) discard;    =>    if (a < 0.5) demote;
 *     c = texture(t, uv);            c = texture(t, uv);
 *
 * Control goes on after the innermost construct, or returns. What only a discard kept it from, such as the
 * OpUnreachable after an `if` whose arms both discard, leads onward in the same way. A helper has no effects,
 * but must still finish: so a loop that may count on a discard to end it lets helpers go after a while. If a
 * helper may pass by code that stores to variables, those start at zero.
 */
#include "edit/entry.h"
#include "edit/flow.h"
#include "workaround/rewrite.h"

enum {
    MAX_HELPER_ITERATIONS = 1024
};

struct demotion {
    struct workaround *workaround;
    struct flow flow;
    bool *discards;  /* for each function and each loop header's label, whether it can discard */
    uint32_t age;    /* a variable: 0 until the fragment is discarded, and then it counts iterations */
    bool skips_code; /* some helper goes past code that every live fragment runs */
};

static bool is_discard(const struct edit_node *node) {
    return node->opcode == SpvOpKill || node->opcode == SpvOpTerminateInvocation;
}

static bool can_discard(const struct demotion *demotion, const struct edit_node *node) {
    const struct edit *edit = demotion->flow.edit;
    if (node->opcode != SpvOpFunctionCall)
        return is_discard(node);
    const struct edit_node *callee = edit_operand(edit, node, SPV_CALL_FUNCTION);
    return callee->opcode == SpvOpFunction && demotion->discards[callee->result];
}

/* Returns whether there are any. */
static bool find_discarding_functions(struct demotion *demotion) {
    const struct edit *edit = demotion->flow.edit;
    uint32_t found = 0;
    for (uint32_t known = EDIT_NONE; known != found;) {
        known = found;
        uint32_t function = 0;
        for (const struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
            job_spend(edit->job, 1);
            if (node->opcode == SpvOpFunction)
                function = node->result;
            if (!demotion->discards[function] && can_discard(demotion, node)) {
                demotion->discards[function] = true;
                found++;
            }
        }
    }
    return found;
}

/* Returns whether there are any. */
static bool find_discarding_loops(struct demotion *demotion) {
    bool found = false;
    for (struct flow flow = {.edit = demotion->flow.edit}; flow_next_function(&flow);) {
        for (uint32_t i = 0; i < flow.blocks.count; i++) {
            const struct flow_block *block = &flow.blocks.items[i];
            const struct edit_node *node = block->label;
            while (node != block->terminator && !can_discard(demotion, node))
                node = node->next;
            if (!can_discard(demotion, node))
                continue;
            const struct flow_block *loop = flow_is_loop(block) ? block : block->loop;
            for (; loop && !demotion->discards[loop->label->result]; loop = loop->loop)
                found = demotion->discards[loop->label->result] = true;
        }
    }
    return found;
}

static uint32_t declare_age(struct edit *edit) {
    uint32_t type = EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassPrivate, edit_uint_type(edit, 1));
    uint32_t age = edit_append(edit, EDIT_GLOBALS,
                               EDIT_WORDS(SpvOpVariable, type, SpvStorageClassPrivate, edit_uint(edit, 0)));
    for (struct edit_node *entry = edit_first(edit, EDIT_ENTRY_POINTS); entry; entry = entry->next)
        if (edit_entry_model(edit, entry) == SpvExecutionModelFragment)
            edit_add_to_interface(edit, entry, age);
    return age;
}

static void demote(struct demotion *demotion, const struct flow_block *block) {
    struct edit *edit = demotion->flow.edit;
    edit_place_before(edit, block->ending);
    EDIT_EMIT(edit, SpvOpDemoteToHelperInvocation);
    if (demotion->age) {
        uint32_t uint_type = edit_uint_type(edit, 1);
        uint32_t age = EDIT_EMIT(edit, SpvOpLoad, uint_type, demotion->age);
        age = EDIT_EMIT(edit, SpvOpBitwiseOr, uint_type, age, edit_uint(edit, 1));
        EDIT_EMIT(edit, SpvOpStore, demotion->age, age);
    }
    demotion->workaround->rewrites++;
}

/* `if (c) discard;` with nothing else in either arm. */
static bool is_lone_arm(const struct edit *edit, const struct flow_block *block) {
    const struct flow_block *header = block->construct;
    if (!header || flow_is_loop(header) || header->terminator->opcode != SpvOpBranchConditional)
        return false;
    bool is_first = edit_word(edit, header->terminator, SPV_BRANCH_TRUE) == block->label->result;
    return edit_word(edit, header->terminator, is_first ? SPV_BRANCH_TRUE : SPV_BRANCH_FALSE) ==
               block->label->result &&
           edit_word(edit, header->terminator, is_first ? SPV_BRANCH_FALSE : SPV_BRANCH_TRUE) ==
               header->merge->label->result;
}

static void go_on(struct demotion *demotion, struct flow_block *block) {
    struct flow *flow = &demotion->flow;
    struct edit *edit = flow->edit;
    demotion->skips_code |= !is_lone_arm(edit, block);
    if (block->continuing)
        return;
    if (block->construct)
        flow_jump(flow, block, block->construct->merge);
    else if (edit_type_of(edit, flow->function->result)->opcode == SpvOpTypeVoid)
        EDIT_REPLACE(edit, block->terminator, SpvOpReturn);
    else
        EDIT_REPLACE(edit, block->terminator, SpvOpReturnValue, flow_filler(edit, flow->function->type));
}

/* Emits code that counts one more iteration of a discarded fragment, and says if it has had enough. */
static uint32_t grow_older(struct demotion *demotion) {
    struct edit *edit = demotion->flow.edit;
    uint32_t uint_type = edit_uint_type(edit, 1);
    uint32_t one = edit_uint(edit, 1);
    uint32_t limit = edit_uint(edit, MAX_HELPER_ITERATIONS);
    uint32_t age = EDIT_EMIT(edit, SpvOpLoad, uint_type, demotion->age);
    uint32_t step = EDIT_EMIT_GLSL(edit, UMin, uint_type, age, one);
    EDIT_EMIT(edit, SpvOpStore, demotion->age, EDIT_EMIT(edit, SpvOpIAdd, uint_type, age, step));
    return EDIT_EMIT(edit, SpvOpUGreaterThan, edit_bool_type(edit, 1), age, limit);
}

/* If the block goes back to the header of a loop that can discard, lets it leave that loop as well. */
static void limit_back_edge(struct demotion *demotion, const struct flow_block *block,
                            struct flow_block *loop) {
    struct edit *edit = demotion->flow.edit;
    if (!flow_repeats(edit, block, loop) || !demotion->discards[loop->label->result])
        return;
    edit_place_before(edit, block->ending);
    flow_also_branch_if(&demotion->flow, block, loop->merge, grow_older(demotion));
}

void workaround_discard_to_demote(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    struct demotion demotion = {.workaround = workaround,
                                .flow = {.edit = edit},
                                .discards = JOB_NEW(edit->job, bool, edit->ids.count)};
    if (!find_discarding_functions(&demotion))
        return;
    if (workaround->missing_features & VKHONE_FEATURE_DEMOTE_TO_HELPER)
        job_fail(edit->job, VKHONE_UNSUPPORTED,
                 "the device feature shaderDemoteToHelperInvocation is missing");
    edit_require_capability(edit, SpvCapabilityDemoteToHelperInvocation);
    edit_require_extension(edit, "SPV_EXT_demote_to_helper_invocation", SPV_VERSION_1_6);
    if (find_discarding_loops(&demotion))
        demotion.age = declare_age(edit);

    for (struct flow *flow = &demotion.flow; flow_next_function(flow); flow_repair(flow)) {
        for (uint32_t i = 0; demotion.discards[flow->function->result] && i < flow->blocks.count; i++) {
            struct flow_block *block = &flow->blocks.items[i];
            limit_back_edge(&demotion, block, block);
            limit_back_edge(&demotion, block, block->loop);
            if (is_discard(block->terminator))
                demote(&demotion, block);
            if (is_discard(block->terminator) || block->terminator->opcode == SpvOpUnreachable)
                go_on(&demotion, block);
        }
    }
    if (demotion.skips_code || demotion.age)
        workaround_zero_variables(workaround);
}
