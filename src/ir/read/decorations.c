/*
 * Reads decorations into one list for each id. A global keeps its list, and the writer copies it. In a
 * function the list becomes an interned set, which travels with every copy of the instruction.
 */
#include "ir/read/reader.h"
#include "spv/operands.h"

enum {
    GROUP_COPY_COST = 64,      /* in fuel; high, since each copy is kept */
    MAX_SEARCHED_MEMBERS = 32, /* the search is quadratic */
};

static uint32_t checked_id(const struct reader *reader, const struct spv_inst *inst, uint32_t index) {
    uint32_t id = inst->operands[index];
    if (id == 0 || id >= reader->module->input.bound)
        reader_bad_id(reader, inst->offset, id);
    return id;
}

static bool same_decoration(const struct ir_decoration *a, const struct ir_decoration *b) {
    return a->words[0] == b->words[0] && a->word_count == b->word_count &&
           memcmp(a->words, b->words, a->word_count * sizeof *a->words) == 0;
}

static bool is_repeated(const struct reader *reader, struct ir_decoration decoration) {
    for (uint32_t next = reader->first_decoration[decoration.target]; next;) {
        const struct ir_decoration *other = &reader->module->decorations.items[next - 1];
        if (other->opcode == decoration.opcode && other->member == decoration.member &&
            same_decoration(other, &decoration))
            return true;
        job_spend(reader->job, 1);
        next = other->next;
    }
    return false;
}

/* A group may repeat a decoration that its target has, but the plain decorations written for it may not. */
static ALWAYS_INLINE void add(struct reader *reader, struct ir_decoration decoration) {
    struct ir_module *module = reader->module;
    if (reader->has_groups && is_repeated(reader, decoration))
        return;
    decoration.next = reader->first_decoration[decoration.target];
    VECTOR_PUSH(reader->job, module->decorations, decoration);
    reader->first_decoration[decoration.target] = module->decorations.count;
    module->has_volatile |=
        decoration.words[0] == SpvDecorationVolatile || decoration.words[0] == SpvDecorationCoherent;
}

static uint16_t member_opcode(uint32_t opcode) {
    return opcode == SpvOpDecorateString ? SpvOpMemberDecorateString
           : opcode == SpvOpDecorateId   ? SpvOpMemberDecorateIdEXT
                                         : SpvOpMemberDecorate;
}

static void apply_group(struct reader *reader, const struct spv_inst *inst) {
    bool to_members = inst->opcode == SpvOpGroupMemberDecorate;
    uint32_t first = reader->first_decoration[checked_id(reader, inst, 0)];
    for (uint32_t i = 1; i < inst->operand_count; i += 1 + to_members) {
        for (uint32_t next = first; next; next = reader->module->decorations.items[next - 1].next) {
            struct ir_decoration copy = reader->module->decorations.items[next - 1];
            copy.target = checked_id(reader, inst, i);
            if (to_members) {
                copy.member = inst->operands[i + 1];
                copy.opcode = member_opcode(copy.opcode);
            }
            job_spend(reader->job, GROUP_COPY_COST);
            add(reader, copy);
        }
    }
}

/* Most decorations have no parameter or one number, which is all that there is to check. */
static bool is_plain(const struct spv_inst *inst) {
    const struct spv_kind_info *kind = &spv_kinds[SpvKindDecoration];
    uint32_t index = inst->info->outline.fixed;
    uint32_t parameter_count = inst->operand_count - index - 1;
    return (inst->opcode == SpvOpDecorate || inst->opcode == SpvOpMemberDecorate) && parameter_count <= 1 &&
           spv_is_among(parameter_count ? kind->numbered : kind->bare, inst->operands[index]);
}

void read_decoration(struct reader *reader, const struct spv_inst *inst) {
    if (!is_plain(inst))
        spv_check_operands(reader->job, inst);
    if (inst->opcode == SpvOpGroupDecorate || inst->opcode == SpvOpGroupMemberDecorate) {
        reader->has_groups = true;
        apply_group(reader, inst);
        return;
    }
    uint32_t skipped = inst->info->outline.fixed; /* the target, and the member if there is one */
    add(reader, (struct ir_decoration){.words = inst->operands + skipped,
                                       .word_count = (uint16_t)(inst->operand_count - skipped),
                                       .opcode = (uint16_t)inst->opcode,
                                       .target = checked_id(reader, inst, SPV_TARGET),
                                       .member = skipped > 1 ? inst->operands[SPV_TARGET_MEMBER] : 0});
}

/* Reading these has an effect: it turns on sample shading, or the value changes without a write. */
static bool is_volatile_built_in(uint32_t built_in) {
    return built_in == SpvBuiltInSampleId || built_in == SpvBuiltInSamplePosition ||
           built_in == SpvBuiltInHelperInvocation;
}

static uint16_t traits_of(const uint32_t *words) {
    switch (words[0]) {
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
    case SpvDecorationSample:
        return IR_VOLATILE;
    case SpvDecorationBufferBlock:
        return IR_BUFFER_BLOCK;
    case SpvDecorationBuiltIn:
        return IR_EXTERNAL | (is_volatile_built_in(words[1]) ? IR_VOLATILE : 0);
    case SpvDecorationSpecId:
    case SpvDecorationLinkageAttributes:
        return IR_EXTERNAL;
    default:
        return 0;
    }
}

uint16_t reader_traits(const struct reader *reader, uint32_t id) {
    uint16_t traits = 0;
    for (uint32_t next = reader->first_decoration[id]; next;) {
        const struct ir_decoration *decoration = &reader->module->decorations.items[next - 1];
        traits |= IR_DECORATED | traits_of(decoration->words);
        next = decoration->next;
    }
    return traits;
}

static bool is_decorated(const struct reader *reader, uint32_t id, uint32_t member, uint32_t wanted) {
    for (uint32_t next = reader->first_decoration[id]; next;) {
        const struct ir_decoration *decoration = &reader->module->decorations.items[next - 1];
        if (decoration->words[0] == wanted && decoration->member == member)
            return true;
        job_spend(reader->job, 1);
        next = decoration->next;
    }
    return false;
}

bool reader_buffer_has(const struct reader *reader, ir_value variable, uint32_t decoration) {
    const struct ir_module *module = reader->module;
    if (is_decorated(reader, ir_global(module, variable)->origin, 0, decoration))
        return true;
    const struct ir_inst *block = ir_global(module, ir_pointee(module, ir_global(module, variable)->type));
    if (block->op == SpvOpTypeArray || block->op == SpvOpTypeRuntimeArray)
        block = ir_global(module, block->operands[SPV_ELEMENT_TYPE]);
    if (block->op != SpvOpTypeStruct || block->count > MAX_SEARCHED_MEMBERS)
        return false;
    for (uint32_t member = 0; member < block->count; member++)
        if (!is_decorated(reader, block->origin, member, decoration))
            return false;
    return true;
}

bool reader_is_block(const struct reader *reader, ir_value type) {
    return is_decorated(reader, ir_global(reader->module, type)->origin, 0, SpvDecorationBlock);
}

static uint16_t attr_of(uint32_t decoration) {
    switch (decoration) {
    case SpvDecorationRelaxedPrecision:
        return IR_ATTR_RELAXED;
    case SpvDecorationNoContraction:
    case SpvDecorationFPFastMathMode:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
        return IR_ATTR_STRICT;
    case SpvDecorationNonUniform:
        return IR_ATTR_NON_UNIFORM;
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
        return IR_ATTR_VOLATILE;
    default:
        return IR_ATTR_OTHER;
    }
}

/* Real modules have a handful of sets, so a search is quick. */
static uint16_t extend(struct reader *reader, uint16_t set, uint32_t index) {
    struct ir_module *module = reader->module;
    const struct ir_decoration *decorations = module->decorations.items;
    job_spend(reader->job, module->attrs.count);
    for (uint32_t i = 1; i < module->attrs.count; i++) {
        const struct ir_attrs *known = &module->attrs.items[i];
        if (known->rest == set && same_decoration(&decorations[known->decoration], &decorations[index]))
            return (uint16_t)i;
    }
    if (module->attrs.count > UINT16_MAX)
        job_fail(reader->job, VKHONE_OVER_LIMIT, "the limit of %d sets of decorations was reached",
                 UINT16_MAX);
    uint16_t flags = module->attrs.items[set].flags | attr_of(decorations[index].words[0]);
    VECTOR_PUSH(reader->job, module->attrs, (struct ir_attrs){index, set, flags});
    return (uint16_t)(module->attrs.count - 1);
}

uint16_t reader_intern_attrs(struct reader *reader, uint32_t id) {
    uint16_t set = 0;
    for (uint32_t next = reader->first_decoration[id]; next;) {
        set = extend(reader, set, next - 1);
        next = reader->module->decorations.items[next - 1].next;
    }
    return set;
}
