/*
 * Moves operations on specialization constants into the code, where a function can replace them:
 *
 *     const int r = N % 4;  ...  x = r;    =>    ...  x = N % 4;
 *
 * A use that must be a constant, such as an array's length, keeps the original.
 */
#include "substitute/parts.h"

struct exposure {
    struct edit *edit;
    uint32_t bound;
    bool *is_affected; /* for each id: whether it is such an operation, or a constant made from one */
    u32_vector affected;
    uint32_t *copies; /* for each of those, the copy that is still to be defined, or 0 */
    u32_vector positions;
};

static bool is_affected(const struct exposure *exposure, uint32_t id) {
    return id < exposure->bound && exposure->is_affected[id];
}

static void find_affected(const struct substitutes *substitutes, struct exposure *exposure) {
    const struct edit *edit = exposure->edit;
    for (struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next) {
        struct site site;
        if (node->opcode != SpvOpSpecConstantOp && node->opcode != SpvOpSpecConstantComposite)
            continue;
        bool is_hit = site_find(substitutes, edit, node, &site) && site.function;
        edit_id_positions(edit, node, &exposure->positions);
        for (uint32_t i = 0; i < exposure->positions.count; i++)
            is_hit |= is_affected(exposure, node->operands[exposure->positions.items[i]]);
        exposure->is_affected[node->result] = is_hit;
        if (is_hit)
            VECTOR_PUSH(edit->job, exposure->affected, node->result);
    }
}

static bool takes_any_value(const struct edit *edit, const struct edit_node *node) {
    uint32_t glsl = edit_glsl_instruction(edit, node);
    switch (node->opcode) {
    case SpvOpStore:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpBitcast:
    case SpvOpCopyObject:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return true;
    default:
        return glsl || spv_effects(node->opcode) & SPV_NUMERIC;
    }
}

/* The copy gets its id now, and its definition from define_copies. */
static void use_copy(struct exposure *exposure, uint32_t *operand) {
    if (!is_affected(exposure, *operand))
        return;
    if (!exposure->copies[*operand])
        exposure->copies[*operand] = edit_new_id(exposure->edit);
    *operand = exposure->copies[*operand];
}

/* Goes backwards, each copy ahead of the last, since a constant follows those that it is made from. */
static void define_copies(struct exposure *exposure, struct edit_node *place) {
    struct edit *edit = exposure->edit;
    job_spend(edit->job, exposure->affected.count);
    for (uint32_t i = exposure->affected.count; i--;) {
        const struct edit_node *node = edit_definition(edit, exposure->affected.items[i]);
        if (!exposure->copies[node->result])
            continue;
        uint32_t *operands = job_copy_words(edit->job, node->operands, node->operand_count);
        edit_id_positions(edit, node, &exposure->positions);
        for (uint32_t j = 0; j < exposure->positions.count; j++)
            use_copy(exposure, &operands[exposure->positions.items[j]]);
        bool is_operation = node->opcode == SpvOpSpecConstantOp;
        uint32_t opcode = is_operation ? operands[SPV_SPEC_OPCODE] : SpvOpCompositeConstruct;
        uint32_t first = is_operation ? SPV_SPEC_OPERANDS : 0;
        if (!(spv_effects(opcode) & SPV_PURE))
            spv_malformed(edit->job, node->offset, "OpSpecConstantOp holds no operation");
        edit_place_after(edit, place);
        edit_emit_as(edit, exposure->copies[node->result], EDIT_WORDS(opcode, node->type));
        edit_add_operands(edit, edit->cursor,
                          (struct edit_words){operands + first, node->operand_count - first});
        exposure->copies[node->result] = 0;
    }
}

/* A copy stays beside its use, which may be guarded against a division by zero. */
static void expose_in_block(struct exposure *exposure, struct flow *flow, const struct flow_block *block) {
    struct edit *edit = exposure->edit;
    for (struct edit_node *node = block->label; node != block->terminator->next; node = node->next) {
        if (!takes_any_value(edit, node))
            continue;
        edit_id_positions(edit, node, &flow->positions);
        for (uint32_t i = 0; i < flow->positions.count; i++) {
            uint32_t position = flow->positions.items[i];
            if (!is_affected(exposure, node->operands[position]))
                continue;
            const struct flow_block *end_of =
                node->opcode == SpvOpPhi
                    ? flow_block_of(flow, edit_word(edit, node, position + SPV_PHI_PARENT))
                : node == block->terminator ? block
                                            : NULL;
            use_copy(exposure, &node->operands[position]);
            define_copies(exposure, (end_of ? end_of->ending : node)->previous);
        }
    }
}

bool substitutes_expose(struct substitutes *substitutes, struct spv_module *module) {
    struct job *job = substitutes->job;
    struct edit *edit = edit_open(job, module);
    struct exposure exposure = {edit, module->bound, JOB_NEW(job, bool, module->bound), .affected = {0}};
    find_affected(substitutes, &exposure);
    if (exposure.affected.count) {
        exposure.copies = JOB_NEW(job, uint32_t, module->bound);
        for (struct flow flow = {.edit = edit}; flow_next_function(&flow);)
            for (uint32_t i = 0; i < flow.blocks.count; i++)
                expose_in_block(&exposure, &flow, &flow.blocks.items[i]);
        *module = edit_write(edit);
    }
    edit_close(edit);
    return exposure.affected.count;
}
