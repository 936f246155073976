/* Finds a function's blocks, and the construct that each lies in. */
#include "edit/flow.h"

struct flow_block *flow_block_of(const struct flow *flow, uint32_t id) {
    uint32_t number = id < flow->block_numbers.count ? flow->block_numbers.items[id] : 0;
    return number && number <= flow->blocks.count ? &flow->blocks.items[number - 1] : NULL;
}

void flow_set_block_of(struct flow *flow, uint32_t id, const struct flow_block *block) {
    while (flow->block_numbers.count <= id)
        VECTOR_PUSH(flow->edit->job, flow->block_numbers, 0);
    flow->block_numbers.items[id] = (uint32_t)(block - flow->blocks.items) + 1;
}

static struct flow_block *block_at(const struct flow *flow, const struct edit_node *node, uint32_t position) {
    uint32_t label = edit_word(flow->edit, node, position);
    struct flow_block *block = flow_block_of(flow, label);
    if (!block || block->label->result != label)
        spv_malformed(flow->edit->job, node->offset, "id %u is no block of this function", label);
    return block;
}

void flow_successors(struct flow *flow, const struct flow_block *block, flow_block_vector *targets) {
    const struct edit_node *node = block->terminator;
    targets->count = 0;
    if (node->opcode != SpvOpBranch && node->opcode != SpvOpBranchConditional && node->opcode != SpvOpSwitch)
        return;
    edit_id_positions(flow->edit, node, &flow->positions);
    uint32_t selectors = node->opcode != SpvOpBranch;
    for (uint32_t i = selectors; i < flow->positions.count; i++)
        VECTOR_PUSH(flow->edit->job, *targets, block_at(flow, node, flow->positions.items[i]));
}

/* Line numbers and debug instructions may follow a terminator. */
static void add_to_block(struct flow *flow, struct flow_block *block, struct edit_node *node) {
    if (node->result) {
        flow_set_block_of(flow, node->result, block);
    } else if (node->opcode != SpvOpLine && node->opcode != SpvOpNoLine) {
        struct edit_node *before = block->terminator;
        bool is_header =
            before && (before->opcode == SpvOpLoopMerge || before->opcode == SpvOpSelectionMerge);
        block->ending = is_header ? before : node;
        block->terminator = node;
    }
}

static void read_blocks(struct flow *flow) {
    struct job *job = flow->edit->job;
    flow->blocks.count = 0;
    for (struct edit_node *node = flow->function->next; !node || node->opcode != SpvOpFunctionEnd;
         node = node->next) {
        if (!node || node->opcode == SpvOpFunction)
            spv_malformed(job, flow->function->offset, "a function has no end");
        if (node->opcode == SpvOpLabel)
            VECTOR_PUSH(job, flow->blocks, (struct flow_block){.label = node});
        if (flow->blocks.count)
            add_to_block(flow, &VECTOR_LAST(flow->blocks), node);
    }
    for (uint32_t i = 0; i < flow->blocks.count; i++)
        if (!flow->blocks.items[i].terminator)
            spv_malformed(job, flow->blocks.items[i].label->offset, "a block has no terminator");
}

/* Places a block where `like` lies, unless it has been placed already. */
static void place(struct job *job, flow_block_vector *pending, struct flow_block *block,
                  const struct flow_block *like) {
    if (block->in_structure)
        return;
    block->in_structure = true;
    block->construct = like->construct;
    block->loop = like->loop;
    block->continuing = like->continuing;
    VECTOR_PUSH(job, *pending, block);
}

/*
 * A branch can leave a construct only for a merge block or a continue target, and those are placed when
 * their header is visited. So any block that a branch finds unplaced lies in the branch's own construct.
 */
static void find_constructs(struct flow *flow) {
    struct job *job = flow->edit->job;
    flow_block_vector pending = {0};
    flow_block_vector targets = {0};
    place(job, &pending, flow->blocks.items, &(struct flow_block){0});
    while (pending.count) {
        struct flow_block *block = VECTOR_POP(pending);
        struct flow_block inside = *block;
        if (block->ending != block->terminator) {
            block->merge = block_at(flow, block->ending, SPV_MERGE_BLOCK);
            place(job, &pending, block->merge, block);
            inside.construct = block;
        }
        if (flow_is_loop(block)) {
            inside.loop = block;
            inside.continuing = true;
            place(job, &pending, block_at(flow, block->ending, SPV_LOOP_CONTINUE), &inside);
            inside.continuing = false;
        }
        flow_successors(flow, block, &targets);
        for (uint32_t i = 0; i < targets.count; i++)
            place(job, &pending, targets.items[i], &inside);
    }
}

bool flow_next_function(struct flow *flow) {
    struct edit_node *node = flow->function ? flow->function->next : edit_first(flow->edit, EDIT_CODE);
    while (node && node->opcode != SpvOpFunction)
        node = node->next;
    if (!node)
        return false;
    flow->function = node;
    flow->has_new_edges = false;
    read_blocks(flow);
    if (flow->blocks.count)
        find_constructs(flow);
    return true;
}

void flow_read_again(struct flow *flow) {
    job_spend(flow->edit->job, flow->blocks.count);
    flow->has_new_edges = true;
    read_blocks(flow);
    find_constructs(flow);
}

struct flow_block *flow_continue_target(const struct flow *flow, const struct flow_block *loop) {
    return block_at(flow, loop->ending, SPV_LOOP_CONTINUE);
}

/* The two targets of OpBranchConditional, or that of OpBranch for both. */
static uint32_t branch_target(const struct edit *edit, const struct edit_node *branch, uint32_t position) {
    return edit_word(edit, branch, branch->opcode == SpvOpBranch ? SPV_OPERAND : position);
}

bool flow_repeats(const struct edit *edit, const struct flow_block *block, const struct flow_block *loop) {
    const struct edit_node *branch = block->terminator;
    return loop && flow_is_loop(loop) && (block == loop || block->loop == loop) &&
           (branch->opcode == SpvOpBranch || branch->opcode == SpvOpBranchConditional) &&
           (branch_target(edit, branch, SPV_BRANCH_TRUE) == loop->label->result ||
            branch_target(edit, branch, SPV_BRANCH_FALSE) == loop->label->result);
}

void flow_drop_loop_controls(const struct edit *edit, struct edit_node *merge, uint32_t controls) {
    uint32_t present = edit_word(edit, merge, SPV_LOOP_CONTROL);
    uint32_t position = SPV_LOOP_CONTROL + 1;
    /* These have one operand each. */
    for (uint32_t bit = SpvLoopControlDependencyLengthMask; bit <= SpvLoopControlPartialCountMask;
         bit <<= 1) {
        if (!(present & bit & controls) || position >= merge->operand_count) {
            position += (present & bit) != 0;
            continue;
        }
        merge->operand_count--;
        memmove(merge->operands + position, merge->operands + position + 1,
                (merge->operand_count - position) * sizeof *merge->operands);
    }
    merge->operands[SPV_LOOP_CONTROL] &= ~controls;
}

void flow_add_edge(struct flow *flow, const struct flow_block *from, struct flow_block *to) {
    VECTOR_PUSH(flow->edit->job, to->new_parents, from->label->result);
    flow->has_new_edges = true;
}

void flow_jump(struct flow *flow, struct flow_block *from, struct flow_block *to) {
    EDIT_REPLACE(flow->edit, from->terminator, SpvOpBranch, to->label->result);
    flow_add_edge(flow, from, to);
}

void flow_also_branch_if(struct flow *flow, const struct flow_block *from, struct flow_block *to,
                         uint32_t condition) {
    struct edit *edit = flow->edit;
    struct edit_node *branch = from->terminator;
    uint32_t if_true = branch_target(edit, branch, SPV_BRANCH_TRUE);
    uint32_t if_false = branch_target(edit, branch, SPV_BRANCH_FALSE);
    uint32_t label = to->label->result;
    if (if_true != label && if_false != label) {
        flow_add_edge(flow, from, to);
    } else {
        uint32_t bool_type = edit_bool_type(edit, 1);
        uint32_t already = edit_word(edit, branch, SPV_BRANCH_CONDITION);
        if (if_true != label)
            already = EDIT_EMIT(edit, SpvOpLogicalNot, bool_type, already);
        condition = EDIT_EMIT(edit, SpvOpLogicalOr, bool_type, already, condition);
    }
    EDIT_REPLACE(edit, branch, SpvOpBranchConditional, condition, label,
                 if_true == label ? if_false : if_true);
}

uint32_t flow_filler(struct edit *edit, uint32_t type) {
    uint32_t opcode = edit_scalar_type(edit, edit_definition(edit, type))->opcode;
    bool has_zero = opcode == SpvOpTypeBool || opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat;
    return EDIT_DECLARE(edit, has_zero ? SpvOpConstantNull : SpvOpUndef, type);
}
