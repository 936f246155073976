/*
 * Copies a function's body into a block of the shader. The body's first block continues what precedes the
 * site, and its last goes on with the site itself:
 *
 *     A: before; SITE; after    =>    A: before; first ...  B: last; SITE; after
 */
#include "substitute/parts.h"
#include "workaround/rewrite.h"

struct splice {
    struct host *host;
    const struct site *site;
    const struct edit *body;
    uint32_t *ids;
    u32_vector words, positions;
};

/* Some operands must stay constants. */
uint32_t emit_as_type(struct edit *edit, uint32_t value, uint32_t type) {
    uint64_t bits;
    if (edit_type_of(edit, value)->result == type)
        return value;
    if (edit_integer_constant(edit, value, &bits) && edit_width(edit, edit_type_of(edit, value)) >= 32)
        return edit_splat(edit, type, bits);
    return EDIT_EMIT(edit, SpvOpBitcast, type, value);
}

static void begin_block(struct host *host, uint32_t label) {
    struct edit *edit = host->edit;
    edit_emit_as(edit, label, EDIT_WORDS(SpvOpLabel));
    host->label = label;
    *word_map_value(edit->job, &host->last_labels, &host->block->label->result, 1) = label;
}

/* Only in a loop's header may a branch with two ways into the loop do without a merge of its own. */
static void give_own_merge(struct edit *edit, struct edit_node *branch, const struct edit_node *loop) {
    if (branch->opcode != SpvOpBranchConditional)
        return;
    for (uint32_t i = SPV_BRANCH_TRUE; i <= SPV_BRANCH_FALSE; i++)
        if (branch->operands[i] == loop->operands[SPV_MERGE_BLOCK] ||
            branch->operands[i] == loop->operands[SPV_LOOP_CONTINUE])
            return;
    edit_place_after(edit, branch);
    uint32_t merge = EDIT_EMIT(edit, SpvOpLabel);
    EDIT_EMIT(edit, SpvOpUnreachable);
    edit_place_before(edit, branch);
    EDIT_EMIT(edit, SpvOpSelectionMerge, merge, SpvSelectionControlNoneMask);
}

/* The back edge must find OpLoopMerge in the block that it leads to, so all but the phis move out of that. */
static void leave_loop_header(struct host *host) {
    struct edit *edit = host->edit;
    struct flow_block *block = host->block;
    struct edit_node *loop = block->ending;
    give_own_merge(edit, block->terminator, loop);
    edit_place_after(edit, block->label);
    for (struct edit_node *node = block->label; node != loop; node = node->next)
        if (node->opcode == SpvOpPhi)
            edit_place_after(edit, node);
    uint32_t rest = edit_new_id(edit);
    if (loop->operands[SPV_LOOP_CONTINUE] == block->label->result)
        loop->operands[SPV_LOOP_CONTINUE] = rest;
    EDIT_EMIT(edit, SpvOpLoopMerge);
    edit_add_operands(edit, edit->cursor, (struct edit_words){loop->operands, loop->operand_count});
    EDIT_EMIT(edit, SpvOpBranch, rest);
    begin_block(host, rest);
    edit_remove(edit, loop);
}

/* What was asked of the replaced instruction holds for all the arithmetic that stands for it. */
static void constrain_math(const struct splice *splice, const struct edit_node *node) {
    struct edit *edit = splice->host->edit;
    uint32_t replaced = splice->site->node->result, result = splice->ids[node->result];
    if (!is_float_arithmetic(node->opcode) && edit_glsl_instruction(splice->body, node) != GLSLstd450Fma)
        return;
    uint32_t flags = edit_decoration_value(edit, replaced, EDIT_NONE, SpvDecorationFPFastMathMode);
    if (flags != EDIT_NONE)
        edit_append(edit, EDIT_DECORATIONS,
                    EDIT_WORDS(SpvOpDecorate, result, SpvDecorationFPFastMathMode, flags));
    if (splice->host->all_precise || edit_decoration(edit, replaced, EDIT_NONE, SpvDecorationNoContraction) ||
        edit_decoration(splice->body, node->result, EDIT_NONE, SpvDecorationNoContraction))
        forbid_contraction(edit, result);
}

static bool points_to_input(const struct edit *body, uint32_t id) {
    const struct edit_node *type = edit_type_of(body, id);
    return type->opcode == SpvOpTypePointer && edit_storage_class(body, type) == SpvStorageClassInput;
}

/* The shader may have a built-in in another signedness, so a pointer to one is mapped to its value. */
static bool copy_input_access(const struct splice *splice, const struct edit_node *node) {
    const struct edit *body = splice->body;
    const uint32_t *ids = splice->ids;
    if ((node->opcode != SpvOpLoad && !edit_is_access_chain(node)) ||
        !points_to_input(body, node->operands[SPV_POINTER]))
        return false;
    uint32_t value = ids[node->operands[SPV_POINTER]];
    if (node->opcode == SpvOpLoad)
        edit_emit_as(splice->host->edit, ids[node->result],
                     EDIT_WORDS(SpvOpCopyObject, ids[node->type], value));
    else
        edit_emit_as(
            splice->host->edit, ids[node->result],
            EDIT_WORDS(
                SpvOpVectorExtractDynamic,
                ids[edit_operand(body, edit_definition(body, node->type), SPV_POINTER_POINTEE)->result],
                value, ids[edit_operand(body, node, SPV_CHAIN_INDICES)->result]));
    return true;
}

/* `operands` are the copy's. Returns how many of them to keep. */
static uint32_t fit_to_version(const struct splice *splice, const struct edit_node *node,
                               uint32_t *operands) {
    struct edit *edit = splice->host->edit;
    uint32_t version = edit->original.version;
    if (node->opcode == SpvOpLoopMerge && version < SPV_VERSION_1_4) {
        operands[SPV_LOOP_CONTROL] &= SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask;
        return SPV_LOOP_CONTROL + 1;
    }
    if (node->opcode == SpvOpSelect && version < SPV_VERSION_1_4 &&
        edit_type_of(splice->body, node->operands[SPV_SELECT_CONDITION])->opcode == SpvOpTypeBool) {
        uint32_t lanes = edit_component_count(splice->body, edit_definition(splice->body, node->type));
        uint32_t words[2 + EDIT_MAX_COMPONENTS] = {SpvOpCompositeConstruct, edit_bool_type(edit, lanes)};
        for (uint32_t i = 0; i < lanes; i++)
            words[2 + i] = operands[SPV_SELECT_CONDITION];
        if (lanes > 1)
            operands[SPV_SELECT_CONDITION] = edit_emit(edit, (struct edit_words){words, 2 + lanes});
    }
    bool broadcasts =
        node->opcode == SpvOpGroupNonUniformBroadcast || node->opcode == SpvOpGroupNonUniformQuadBroadcast;
    if (broadcasts && version < SPV_VERSION_1_5 && !edit_is_constant(edit, operands[node->operand_count - 1]))
        job_fail(edit->job, VKHONE_UNSUPPORTED,
                 "%s broadcasts from a computed lane, which needs SPIR-V 1.5; use a shuffle",
                 splice->site->function->name);
    return node->operand_count;
}

/* A variable goes to the head of the function, and its initializer becomes a store at each use of the body.
 */
static void copy_variable(const struct splice *splice, const struct edit_node *node) {
    struct edit *edit = splice->host->edit;
    const uint32_t *ids = splice->ids;
    edit_place_after(edit, splice->host->flow.blocks.items[0].label);
    edit_emit_as(edit, ids[node->result],
                 EDIT_WORDS(SpvOpVariable, ids[node->type], SpvStorageClassFunction));
    edit_place_before(edit, splice->site->node);
    if (node->operand_count > SPV_VARIABLE_INITIALIZER)
        EDIT_EMIT(edit, SpvOpStore, ids[node->result], ids[node->operands[SPV_VARIABLE_INITIALIZER]]);
}

static void copy_instruction(struct splice *splice, const struct edit_node *node) {
    struct edit *edit = splice->host->edit;
    splice->words.count = 0;
    VECTOR_PUSH(edit->job, splice->words, node->opcode);
    if (node->type)
        VECTOR_PUSH(edit->job, splice->words, splice->ids[node->type]);
    uint32_t first = splice->words.count;
    VECTOR_APPEND(edit->job, splice->words, node->operands, node->operand_count);
    uint32_t *operands = splice->words.items + first;
    edit_id_positions(splice->body, node, &splice->positions);
    for (uint32_t i = 0; i < splice->positions.count; i++)
        operands[splice->positions.items[i]] = splice->ids[operands[splice->positions.items[i]]];
    if (node->opcode == SpvOpExtInst)
        operands[SPV_EXT_SET] = edit_require_glsl(edit);
    splice->words.count = first + fit_to_version(splice, node, operands);
    edit_emit_as(edit, splice->ids[node->result], EDIT_VECTOR(splice->words));
    constrain_math(splice, node);
}

/* Maps the body's own ids, and returns its first label. */
static const struct edit_node *bind(struct splice *splice, const uint32_t *arguments) {
    struct host *host = splice->host;
    struct edit *edit = host->edit;
    const struct edit *body = splice->body;
    uint32_t *ids = splice->ids;
    const struct edit_node *entry = edit_first(body, EDIT_CODE);
    for (uint32_t i = 0; i < splice->site->function->signature.parameter_count; i++) {
        entry = edit_next_parameter(body, entry);
        ids[entry->result] = emit_as_type(edit, arguments[i], ids[entry->type]);
    }
    entry = entry->next;
    for (const struct edit_node *node = edit_first(body, EDIT_GLOBALS); node; node = node->next) {
        if (node->opcode != SpvOpVariable)
            continue;
        uint32_t type = ids[edit_pointee(body, node->result)->result];
        uint32_t built_in = edit_decoration_value(body, node->result, EDIT_NONE, SpvDecorationBuiltIn);
        ids[node->result] = emit_as_type(edit, stage_load_built_in(host, built_in, type), type);
    }
    for (const struct edit_node *node = entry->next; node; node = node->next) {
        if (node->result)
            ids[node->result] = edit_new_id(edit);
        if (node->opcode == SpvOpLabel && host->block->ending->opcode == SpvOpLoopMerge)
            leave_loop_header(host);
    }
    ids[entry->result] = host->label;
    edit_place_before(edit, splice->site->node);
    return entry;
}

uint32_t splice_body(struct host *host, const struct site *site, const uint32_t *arguments) {
    struct splice splice = {
        .host = host, .site = site, .body = site->function->body, .ids = site->function->ids};
    const struct edit_node *node = bind(&splice, arguments)->next;
    for (; node->opcode != SpvOpReturnValue; node = node->next) {
        if (node->opcode == SpvOpLabel)
            begin_block(host, splice.ids[node->result]);
        else if (node->opcode == SpvOpVariable)
            copy_variable(&splice, node);
        else if (!copy_input_access(&splice, node))
            copy_instruction(&splice, node);
    }
    return splice.ids[node->operands[SPV_OPERAND]];
}

/* The result of OpSampledImage may be used only in its own block. `homes` has the label of each one's. */
static void repeat_sampled_images(struct edit *edit, struct edit_node *node, uint32_t label,
                                  struct word_map *homes, u32_vector *positions) {
    if (node->opcode == SpvOpSampledImage)
        *word_map_value(edit->job, homes, &node->result, 1) = label;
    if (!homes->count || node->opcode == SpvOpExtInst)
        return;
    edit_id_positions(edit, node, positions);
    for (uint32_t i = 0; i < positions->count; i++) {
        uint32_t *operand = &node->operands[positions->items[i]];
        uint32_t home = *word_map_value(edit->job, homes, operand, 1);
        if (!home || home == label)
            continue;
        const struct edit_node *original = edit_definition(edit, *operand);
        edit_place_before(edit, node);
        *operand = EDIT_EMIT(edit, SpvOpSampledImage, original->type);
        edit_add_operands(edit, edit->cursor,
                          (struct edit_words){original->operands, original->operand_count});
        edit_copy_decorations(edit, original->result, *operand);
    }
}

/* A phi of the shader names a block for its end, which has moved. One of a body names what it means. */
static void rename_parents(struct host *host, struct edit_node *phi) {
    if (phi->result >= host->edit->original.bound)
        return;
    for (uint32_t i = SPV_PHI_PARENT; i < phi->operand_count; i += SPV_PHI_PAIR_WORDS) {
        uint32_t last = *word_map_value(host->edit->job, &host->last_labels, &phi->operands[i], 1);
        phi->operands[i] = last ? last : phi->operands[i];
    }
}

void splice_finish(struct host *host) {
    if (!host->last_labels.count)
        return;
    struct word_map homes = {0};
    u32_vector positions = {0};
    uint32_t label = 0;
    for (struct edit_node *node = host->flow.function; node->opcode != SpvOpFunctionEnd; node = node->next) {
        if (node->opcode == SpvOpLabel)
            label = node->result;
        else if (node->opcode == SpvOpPhi)
            rename_parents(host, node);
        else
            repeat_sampled_images(host->edit, node, label, &homes, &positions);
    }
    host->last_labels = (struct word_map){0};
}
