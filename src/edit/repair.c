/*
 * Makes a function valid again after edges were added. Phis get a value for each new edge. Beyond that, a
 * new edge may lead around a definition to its use:
 *
 *     loop { if (a) NEW BREAK;  x = ...;  if (b) break; }  use(x);
 *
 * Such a use gets the value through a new phi, with a filler on the new path. Pointers and image handles
 * may not pass through phis, so those are computed again where they are used.
 */
#include "base/dominance.h"
#include "edit/flow.h"

struct vertex {
    flow_block_vector parents; /* the predecessors, each once */
    uint32_t rank; /* its number in the dominator tree, in reverse postorder; 0 if nothing reaches it */
    bool seen;
};

struct user {
    struct edit_node *node;
    struct flow_block *block;
};

struct repair {
    struct flow *flow;
    struct edit *edit;
    struct vertex *vertices;
    flow_block_vector postorder;
    struct dominance dominance;
    VECTOR(struct user) pending;
    struct word_map phis; /* from a value and a label to the phi that carries it there */
    u32_vector words;
};

static struct vertex *vertex_of(const struct repair *repair, const struct flow_block *block) {
    return &repair->vertices[block - repair->flow->blocks.items];
}

static struct flow_block *block_of(const struct repair *repair, const struct vertex *vertex) {
    return &repair->flow->blocks.items[vertex - repair->vertices];
}

static void extend_phis(struct repair *repair, const struct flow_block *block) {
    struct edit *edit = repair->edit;
    for (struct edit_node *node = block->label; node != block->ending; node = node->next) {
        if (node->opcode != SpvOpPhi)
            continue;
        repair->words.count = 0;
        for (uint32_t i = 0; i < block->new_parents.count; i++) {
            VECTOR_PUSH(edit->job, repair->words, flow_filler(edit, node->type));
            VECTOR_PUSH(edit->job, repair->words, block->new_parents.items[i]);
        }
        edit_add_operands(edit, node, EDIT_VECTOR(repair->words));
    }
}

static void find_parents(struct repair *repair) {
    flow_block_vector targets = {0};
    for (uint32_t i = 0; i < repair->flow->blocks.count; i++) {
        struct flow_block *block = &repair->flow->blocks.items[i];
        flow_successors(repair->flow, block, &targets);
        while (targets.count) {
            flow_block_vector *parents = &vertex_of(repair, VECTOR_POP(targets))->parents;
            if (parents->count == 0 || VECTOR_LAST(*parents) != block)
                VECTOR_PUSH(repair->edit->job, *parents, block);
        }
    }
}

/* A block stays on the stack under a NULL while its successors are searched. */
static void find_postorder(struct repair *repair) {
    struct job *job = repair->edit->job;
    flow_block_vector stack = {0};
    flow_block_vector targets = {0};
    VECTOR_PUSH(job, stack, repair->flow->blocks.items);
    while (stack.count) {
        struct flow_block *block = VECTOR_POP(stack);
        if (!block) {
            VECTOR_PUSH(job, repair->postorder, VECTOR_POP(stack));
        } else if (!vertex_of(repair, block)->seen) {
            vertex_of(repair, block)->seen = true;
            VECTOR_PUSH(job, stack, block);
            VECTOR_PUSH(job, stack, NULL);
            flow_successors(repair->flow, block, &targets);
            VECTOR_APPEND(job, stack, targets.items, targets.count);
        }
    }
}

static struct vertex *vertex_ranked(const struct repair *repair, uint32_t rank) {
    return vertex_of(repair, repair->postorder.items[repair->postorder.count - rank]);
}

/* Of a block that is reached, and is not the entry. */
static struct vertex *dominator_of(const struct repair *repair, const struct vertex *vertex) {
    return vertex_ranked(repair, repair->dominance.blocks.items[vertex->rank].parent);
}

/* Structured control flow is reducible, so one sweep that ignores back edges finds the dominators. */
static void find_dominators(struct repair *repair) {
    struct job *job = repair->edit->job;
    dominance_reset(job, &repair->dominance);
    for (uint32_t rank = 1; rank <= repair->postorder.count; rank++) {
        struct vertex *vertex = vertex_ranked(repair, rank);
        uint32_t dominator = 0;
        for (uint32_t i = 0; i < vertex->parents.count; i++)
            dominator = dominance_common(job, &repair->dominance, dominator,
                                         vertex_of(repair, vertex->parents.items[i])->rank);
        vertex->rank = dominance_add_block(job, &repair->dominance, dominator);
        if (dominator && dominator_of(repair, vertex) > vertex)
            job_fail(job, VKHONE_UNSUPPORTED, "a block would come before its dominator");
    }
    dominance_finish(&repair->dominance);
}

static bool dominates(const struct repair *repair, const struct vertex *a, const struct vertex *b) {
    return a->rank && dominance_covers(&repair->dominance, a->rank, b->rank);
}

/* The instruction at the cursor is new, and its own operands may be out of reach. */
static uint32_t adopt(struct repair *repair, struct flow_block *block) {
    struct edit *edit = repair->edit;
    flow_set_block_of(repair->flow, edit->cursor->result, block);
    VECTOR_PUSH(edit->job, repair->pending, (struct user){edit->cursor, block});
    return edit->cursor->result;
}

/* The value as `user` sees it. The paths with and without it join where `user` leaves its dominators. */
static uint32_t carry_by_phi(struct repair *repair, const struct edit_node *value, struct vertex *user) {
    struct edit *edit = repair->edit;
    const struct vertex *source = vertex_of(repair, flow_block_of(repair->flow, value->result));
    if (!source->rank || dominates(repair, user, source))
        return flow_filler(edit, value->type);
    struct vertex *join = user;
    for (; !dominates(repair, dominator_of(repair, join), source); job_spend(edit->job, 1))
        join = dominator_of(repair, join);
    if (join->parents.count == 1)
        return flow_filler(edit, value->type);

    struct flow_block *block = block_of(repair, join);
    uint32_t *phi =
        word_map_value(edit->job, &repair->phis, (uint32_t[]){value->result, block->label->result}, 2);
    if (*phi)
        return *phi;
    repair->words.count = 0;
    for (uint32_t i = 0; i < join->parents.count; i++) {
        VECTOR_PUSH(edit->job, repair->words, value->result);
        VECTOR_PUSH(edit->job, repair->words, join->parents.items[i]->label->result);
    }
    edit_place_after(edit, block->label);
    *phi = EDIT_EMIT(edit, SpvOpPhi, value->type);
    edit_add_operands(edit, edit->cursor, EDIT_VECTOR(repair->words));
    return adopt(repair, block);
}

static bool fits_in_phi(const struct edit *edit, const struct edit_node *value) {
    const struct edit_node *type = edit_without_arrays(edit, edit_type_of(edit, value->result));
    if (type->opcode == SpvOpTypePointer)
        return value->opcode == SpvOpPhi || value->opcode == SpvOpSelect ||
               edit_storage_class(edit, type) == SpvStorageClassPhysicalStorageBuffer;
    return type->opcode != SpvOpTypeImage && type->opcode != SpvOpTypeSampler &&
           type->opcode != SpvOpTypeSampledImage && type->opcode != SpvOpTypeAccelerationStructureKHR &&
           type->opcode != SpvOpTypeVoid;
}

static uint32_t compute_again(struct repair *repair, const struct edit_node *value, struct user user) {
    struct edit *edit = repair->edit;
    bool loads_handle = value->opcode == SpvOpLoad && !edit_pointee(edit, value->result);
    if (!loads_handle && !edit_is_access_chain(value) && value->opcode != SpvOpCopyObject &&
        value->opcode != SpvOpSampledImage && value->opcode != SpvOpImage &&
        value->opcode != SpvOpImageTexelPointer)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "a new branch would bypass the %s at word %u",
                 spv_opcode(value->opcode)->name, value->offset);
    edit_place_before(edit, user.node);
    EDIT_EMIT(edit, value->opcode, value->type);
    edit_add_operands(edit, edit->cursor, (struct edit_words){value->operands, value->operand_count});
    edit_copy_decorations(edit, value->result, edit->cursor->result);
    return adopt(repair, user.block);
}

static void repair_operand(struct repair *repair, struct user user, uint32_t position) {
    struct edit *edit = repair->edit;
    const struct edit_node *value = edit_operand(edit, user.node, position);
    const struct flow_block *source = flow_block_of(repair->flow, value->result);
    if (!source || !value->type)
        return;
    bool is_phi = user.node->opcode == SpvOpPhi;
    const struct flow_block *block =
        is_phi ? flow_block_of(repair->flow, edit_word(edit, user.node, position + SPV_PHI_PARENT))
               : user.block;
    if (!block)
        spv_malformed(edit->job, user.node->offset, "OpPhi names no block of this function");
    struct vertex *vertex = vertex_of(repair, block);
    if (!vertex->rank || dominates(repair, vertex_of(repair, source), vertex))
        return;
    user.node->operands[position] = is_phi || fits_in_phi(edit, value) ? carry_by_phi(repair, value, vertex)
                                                                       : compute_again(repair, value, user);
}

void flow_repair(struct flow *flow) {
    if (!flow->has_new_edges)
        return;
    struct job *job = flow->edit->job;
    struct repair repair = {flow, flow->edit, JOB_NEW(job, struct vertex, flow->blocks.count), .words = {0}};
    find_parents(&repair);
    find_postorder(&repair);
    find_dominators(&repair);
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        struct flow_block *block = &flow->blocks.items[i];
        if (block->new_parents.count)
            extend_phis(&repair, block);
        for (struct edit_node *node = block->terminator; node != block->label; node = node->previous)
            VECTOR_PUSH(job, repair.pending, (struct user){node, block});
    }
    u32_vector positions = {0};
    while (repair.pending.count) {
        struct user user = VECTOR_POP(repair.pending);
        edit_id_positions(flow->edit, user.node, &positions);
        for (uint32_t i = 0; i < positions.count; i++)
            repair_operand(&repair, user, positions.items[i]);
    }
}
