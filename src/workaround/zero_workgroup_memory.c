/*
 * Clears the workgroup variables that an entry point uses, with stores that the invocations share:
 *
 *     shared float tile[8][8];    =>    for (i = gl_LocalInvocationIndex; i < 8 * 8; i += invocations)
 *                                           tile[i / 8 % 8][i % 8] = 0;
 *                                       barrier();
 *                                       main();
 *
 * This also takes the place of the variables' own null initializers, which some drivers get wrong. Lengths
 * and the workgroup size are computed in the shader, so specialization constants may set them.
 */
#include "edit/entry.h"
#include "workaround/rewrite.h"

/* A variable, a member of a struct, or all elements of an array. */
struct part {
    const struct part *whole;
    struct edit_node *type;
    uint32_t member, length; /* the id of its index in a struct, or of its array's length; otherwise 0 */
    uint32_t depth;
};

struct clearing {
    struct edit *edit;
    uint32_t uint_type, invocation, invocations;
    uint32_t label; /* of the block that the cursor is in */
    bool explicit_order;
};

static uint32_t multiply(struct edit *edit, uint32_t product, uint32_t factor) {
    return product ? EDIT_EMIT(edit, SpvOpIMul, edit_uint_type(edit, 1), product, factor) : factor;
}

/* Capabilities that allow only loads and stores of narrow numbers do not allow constants of them. */
static uint32_t zero_of(struct edit *edit, struct edit_node *type) {
    struct edit_node *scalar = type->opcode == SpvOpTypeVectorIdEXT
                                   ? edit_operand(edit, type, SPV_ELEMENT_TYPE)
                                   : edit_scalar_type(edit, type);
    uint32_t width = scalar->opcode == SpvOpTypeBool ? 32 : edit_width(edit, scalar);
    uint32_t capability = scalar->opcode == SpvOpTypeFloat ? SpvCapabilityFloat16
                          : width == 16                    ? SpvCapabilityInt16
                                                           : SpvCapabilityInt8;
    if (width >= 32 || edit_has_capability(edit, capability))
        return EDIT_DECLARE(edit, SpvOpConstantNull, type->result);
    if (type->opcode == SpvOpTypeMatrix)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "a 16-bit matrix has no zero without the Float16 capability");
    uint32_t count = edit_component_count(edit, type);
    if (scalar->opcode == SpvOpTypeFloat)
        return EDIT_EMIT(edit, SpvOpFConvert, type->result,
                         edit_float(edit, edit_float_type(edit, count), 0));
    return EDIT_EMIT(edit, SpvOpSConvert, type->result, edit_splat(edit, edit_uint_type(edit, count), 0));
}

/* Stores zero to one element of a part, counting through all the arrays around it. */
static void clear_element(struct clearing *clearing, uint32_t variable, const struct part *leaf,
                          uint32_t element) {
    struct edit *edit = clearing->edit;
    uint32_t pointer = variable;
    if (leaf->depth) {
        uint32_t *indices = JOB_NEW(edit->job, uint32_t, leaf->depth);
        for (const struct part *part = leaf; part->whole; part = part->whole) {
            indices[part->depth - 1] = part->member;
            if (part->length) {
                indices[part->depth - 1] =
                    EDIT_EMIT(edit, SpvOpUMod, clearing->uint_type, element, part->length);
                element = EDIT_EMIT(edit, SpvOpUDiv, clearing->uint_type, element, part->length);
            }
        }
        uint32_t type = EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassWorkgroup, leaf->type->result);
        pointer = EDIT_EMIT(edit, SpvOpAccessChain, type, variable);
        edit_add_operands(edit, edit->cursor, (struct edit_words){indices, leaf->depth});
    }
    EDIT_EMIT(edit, SpvOpStore, pointer, zero_of(edit, leaf->type));
    if (clearing->explicit_order)
        edit_add_operands(edit, edit->cursor, EDIT_WORDS(SpvMemoryAccessNonPrivatePointerMask));
}

static void clear_in_loop(struct clearing *clearing, uint32_t variable, const struct part *leaf) {
    struct edit *edit = clearing->edit;
    uint32_t count = 0;
    for (const struct part *part = leaf; part; part = part->whole)
        if (part->length)
            count = multiply(edit, count, part->length);
    if (!count)
        count = edit_uint(edit, 1);
    uint32_t header = edit_new_id(edit);
    uint32_t body = edit_new_id(edit);
    uint32_t merge = edit_new_id(edit);
    uint32_t next = edit_new_id(edit);

    EDIT_EMIT(edit, SpvOpBranch, header);
    edit_emit_as(edit, header, EDIT_WORDS(SpvOpLabel));
    uint32_t element =
        EDIT_EMIT(edit, SpvOpPhi, clearing->uint_type, clearing->invocation, clearing->label, next, body);
    uint32_t in_range = EDIT_EMIT(edit, SpvOpULessThan, edit_bool_type(edit, 1), element, count);
    EDIT_EMIT(edit, SpvOpLoopMerge, merge, body, SpvLoopControlNoneMask);
    EDIT_EMIT(edit, SpvOpBranchConditional, in_range, body, merge);
    edit_emit_as(edit, body, EDIT_WORDS(SpvOpLabel));
    clear_element(clearing, variable, leaf, element);
    edit_emit_as(edit, next, EDIT_WORDS(SpvOpIAdd, clearing->uint_type, element, clearing->invocations));
    EDIT_EMIT(edit, SpvOpBranch, header);
    edit_emit_as(edit, merge, EDIT_WORDS(SpvOpLabel));
    clearing->label = merge;
}

static void clear_variable(struct clearing *clearing, uint32_t variable) {
    struct edit *edit = clearing->edit;
    struct job *job = edit->job;
    struct part root = {.type = edit_pointee(edit, variable)};
    if (!root.type)
        job_fail(job, VKHONE_UNSUPPORTED, "a workgroup variable has no type");
    VECTOR(struct part *) pending = {0};
    VECTOR_PUSH(job, pending, &root);
    while (pending.count) {
        const struct part *whole = VECTOR_POP(pending);
        bool is_array = whole->type->opcode == SpvOpTypeArray;
        if (!is_array && whole->type->opcode != SpvOpTypeStruct) {
            clear_in_loop(clearing, variable, whole);
            continue;
        }
        for (uint32_t i = is_array ? 1 : whole->type->operand_count; i-- > 0;) {
            job_spend(job, sizeof(struct part));
            struct part *part = JOB_NEW(job, struct part, 1);
            *part = (struct part){whole, edit_operand(edit, whole->type, i), .depth = whole->depth + 1};
            if (is_array)
                part->length = edit_as_uint(edit, edit_word(edit, whole->type, SPV_ELEMENT_COUNT));
            else
                part->member = edit_uint(edit, i);
            VECTOR_PUSH(job, pending, part);
        }
    }
    EDIT_REPLACE(edit, edit_definition(edit, variable), SpvOpVariable, SpvStorageClassWorkgroup);
}

static void clear_before_entry(struct edit *edit, struct edit_node *entry, const u32_vector *variables) {
    edit_place_before(edit, edit_wrap_entry_point(edit, entry));
    struct clearing clearing = {.edit = edit,
                                .uint_type = edit_uint_type(edit, 1),
                                .label = edit->cursor->result,
                                .explicit_order = edit_has_capability(edit, SpvCapabilityVulkanMemoryModel)};
    clearing.invocation = edit_as_uint(
        edit, edit_load_built_in(edit, entry, SpvBuiltInLocalInvocationIndex, clearing.uint_type));
    clearing.invocations = edit_workgroup_invocations(edit, entry);
    for (uint32_t i = 0; i < variables->count; i++)
        clear_variable(&clearing, variables->items[i]);

    uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (clearing.explicit_order)
        semantics |= SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask;
    uint32_t scope = edit_uint(edit, SpvScopeWorkgroup);
    EDIT_EMIT(edit, SpvOpControlBarrier, scope, scope, edit_uint(edit, semantics));
}

void workaround_zero_workgroup_memory(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *entry = edit_first(edit, EDIT_ENTRY_POINTS); entry; entry = entry->next) {
        u32_vector variables = edit_used_variables(edit, entry, SpvStorageClassWorkgroup);
        if (variables.count)
            clear_before_entry(edit, entry, &variables);
        workaround->rewrites += variables.count;
    }
}
