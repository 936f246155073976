/*
 * Keeps every index of an array, matrix or vector within range:
 *
 *     weights[i]    =>    weights[clamp(i, 0, weights.length() - 1)]
 *
 * Indices are signed, so a negative one selects the first element. Nothing changes for one that is in range.
 */
#include "workaround/rewrite.h"

/* How many elements there are: `known` if that is fixed, and otherwise `id` computes it. */
struct length {
    uint64_t known;
    uint32_t id;
};

static void inherit_non_uniform(struct edit *edit, uint32_t from, uint32_t to) {
    if (edit_decoration(edit, from, EDIT_NONE, SpvDecorationNonUniform))
        edit_decorate(edit, to, EDIT_NONE, SpvDecorationNonUniform);
}

/* The highest index in range, in the index's own type; 0 if there is none. */
static uint32_t last_index(struct edit *edit, struct length length, struct edit_node *type) {
    uint64_t highest = (UINT64_C(1) << (edit_width(edit, type) - 1)) - 1;
    if (!length.id)
        return edit_splat(edit, type->result, length.known - 1 < highest ? length.known - 1 : highest);
    uint32_t uint_type = edit_uint_type(edit, 1);
    uint32_t one = edit_uint(edit, 1);
    uint32_t limit = edit_uint(edit, highest < INT32_MAX ? (uint32_t)highest + 1 : INT32_MAX);
    uint32_t count = edit_as_uint(edit, length.id);
    count = EDIT_EMIT_GLSL(edit, UClamp, uint_type, count, one, limit);
    uint32_t last = EDIT_EMIT(edit, SpvOpISub, uint_type, count, one);
    if (type->result == uint_type)
        return last;
    return EDIT_EMIT(edit, edit_width(edit, type) == 32 ? SpvOpBitcast : SpvOpSConvert, type->result, last);
}

static void clamp(struct workaround *workaround, struct edit_node *node, uint32_t position,
                  struct length length) {
    struct edit *edit = workaround->edit;
    uint32_t index = edit_word(edit, node, position);
    struct edit_node *type = edit_type_of(edit, index);
    uint64_t bits;
    if (edit_integer_constant(edit, index, &bits) && !length.id) {
        bool is_negative = bits >> (edit_width(edit, type) - 1);
        if (!is_negative && bits < length.known)
            return;
        node->operands[position] =
            is_negative ? edit_splat(edit, type->result, 0) : last_index(edit, length, type);
    } else {
        uint32_t first = edit_splat(edit, type->result, 0);
        uint32_t last = last_index(edit, length, type);
        node->operands[position] = EDIT_EMIT_GLSL(edit, SClamp, type->result, index, first, last);
        inherit_non_uniform(edit, index, node->operands[position]);
    }
    workaround->rewrites++;
}

static bool steps_over_elements(const struct edit_node *node) {
    return node->opcode == SpvOpPtrAccessChain || node->opcode == SpvOpInBoundsPtrAccessChain;
}

/* The type that the chain's operands before `end` lead to. */
static struct edit_node *type_before(const struct edit *edit, const struct edit_node *chain, uint32_t end) {
    struct edit_node *type = edit_pointee(edit, edit_word(edit, chain, SPV_POINTER));
    for (uint32_t i = SPV_CHAIN_INDICES + steps_over_elements(chain); type && i < end; i++) {
        job_spend(edit->job, 1);
        bool is_struct = type->opcode == SpvOpTypeStruct;
        type = edit_operand(edit, type,
                            is_struct ? edit_member_index(edit, type, chain->operands[i]) : SPV_ELEMENT_TYPE);
    }
    if (!type)
        spv_malformed(edit->job, chain->offset, "the base of an access chain is no pointer");
    return type;
}

/*
 * Measures the runtime array that the chain's operands before `end` lead to, or returns 0. OpArrayLength
 * takes the buffer around the array, which an earlier chain may have stepped into.
 */
static uint32_t runtime_length(struct edit *edit, const struct edit_node *chain, uint32_t end) {
    uint32_t user = chain->result;
    while (end <= SPV_CHAIN_INDICES) {
        job_spend(edit->job, 1);
        chain = edit_operand(edit, chain, SPV_POINTER);
        if (!edit_is_access_chain(chain) && chain->opcode != SpvOpCopyObject)
            return 0;
        end = chain->operand_count;
    }
    uint32_t member_position = end - 1;
    uint32_t pointer = chain->operands[SPV_POINTER];
    const struct edit_node *buffer = type_before(edit, chain, member_position);
    uint32_t storage_class = edit_storage_class(edit, edit_type_of(edit, pointer));
    if (steps_over_elements(chain) || buffer->opcode != SpvOpTypeStruct ||
        (storage_class != SpvStorageClassStorageBuffer &&
         !edit_decoration(edit, buffer->result, EDIT_NONE, SpvDecorationBufferBlock)))
        return 0;
    if (member_position > SPV_CHAIN_INDICES) {
        pointer = EDIT_EMIT(edit, SpvOpAccessChain,
                            EDIT_DECLARE(edit, SpvOpTypePointer, storage_class, buffer->result));
        edit_add_operands(edit, edit->cursor, (struct edit_words){chain->operands, member_position});
        inherit_non_uniform(edit, chain->operands[SPV_CHAIN_INDICES], pointer);
        inherit_non_uniform(edit, user, pointer);
    }
    return EDIT_EMIT(edit, SpvOpArrayLength, edit_uint_type(edit, 1), pointer,
                     edit_member_index(edit, buffer, chain->operands[member_position]));
}

static void clamp_step(struct workaround *workaround, struct edit_node *chain, uint32_t position) {
    struct edit *edit = workaround->edit;
    struct edit_node *type = type_before(edit, chain, position);
    uint32_t index = chain->operands[position];
    uint64_t bits;
    if (type->opcode == SpvOpTypeStruct || (edit_integer_constant(edit, index, &bits) && bits == 0))
        return;

    struct length length = {0};
    bool can_measure_buffers = !(workaround->missing_features & VKHONE_FEATURE_BUFFER_LENGTHS);
    if (type->opcode == SpvOpTypeVector || type->opcode == SpvOpTypeMatrix)
        length.known = edit_word(edit, type, SPV_ELEMENT_COUNT);
    else if (type->opcode == SpvOpTypeRuntimeArray && can_measure_buffers)
        length.id = runtime_length(edit, chain, position);
    else if (type->opcode == SpvOpTypeArray &&
             !edit_integer_constant(edit, edit_word(edit, type, SPV_ELEMENT_COUNT), &length.known))
        length.id = edit_word(edit, type, SPV_ELEMENT_COUNT);

    /* Computing the index of a descriptor takes a device feature that a constant one does not. */
    bool needs_feature =
        edit_is_constant(edit, index) && (length.id || !edit_integer_constant(edit, index, &bits)) &&
        edit_is_descriptor_array(edit, edit_storage_class(edit, edit_type_of(edit, chain->result)), type);
    if (needs_feature)
        workaround_warn(workaround, "descriptor indices that depend on specialization were left as they are");
    else if (!length.known && !length.id)
        workaround_warn(workaround,
                        "indices of arrays whose length the shader cannot know were left as they are");
    else
        clamp(workaround, chain, position, length);
}

void workaround_clamp_indices(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        edit_place_before(edit, node);
        if (edit_is_access_chain(node) || steps_over_elements(node)) {
            for (uint32_t i = SPV_CHAIN_INDICES + steps_over_elements(node); i < node->operand_count; i++)
                clamp_step(workaround, node, i);
        } else if (node->opcode == SpvOpVectorExtractDynamic || node->opcode == SpvOpVectorInsertDynamic) {
            const struct edit_node *vector = edit_type_of(edit, edit_word(edit, node, SPV_DYNAMIC_VECTOR));
            if (vector->opcode == SpvOpTypeVector)
                clamp(workaround, node, node->operand_count - 1U,
                      (struct length){.known = edit_component_count(edit, vector)});
        } else if (node->opcode == SpvOpUntypedAccessChainKHR ||
                   node->opcode == SpvOpUntypedInBoundsAccessChainKHR) {
            workaround_warn(workaround, "indices of untyped pointers were left as they are");
        }
    }
}
