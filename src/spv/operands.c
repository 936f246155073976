#include "spv/operands.h"

#include <string.h>

enum {
    LAST_BIT = 31 /* of a mask of ids */
};

static const struct spv_operand_spec id_and_id[] = {{SpvKindIdRef, SPV_ONE}, {SpvKindIdRef, SPV_ONE}};
static const struct spv_operand_spec id_and_literal[] = {{SpvKindIdRef, SPV_ONE},
                                                         {SpvKindLiteralInteger, SPV_ONE}};
static const struct spv_operand_spec case_and_id[] = {{SpvKindLiteralContextDependentNumber, SPV_ONE},
                                                      {SpvKindIdRef, SPV_ONE}};

const char *spv_string(struct job *job, const struct spv_inst *inst, uint32_t index) {
    if (index >= inst->operand_count ||
        !memchr(inst->operands + index, '\0', (inst->operand_count - index) * sizeof(uint32_t)))
        spv_malformed(job, inst->offset, "%s has an unterminated string", inst->info->name);
    return (const char *)(inst->operands + index);
}

uint32_t spv_string_words(const char *string) {
    return (uint32_t)(strlen(string) / sizeof(uint32_t) + 1);
}

static void expect(struct spv_operands *operands, const struct spv_operand_spec *specs, uint32_t count) {
    if (count == 0)
        return;
    if (operands->depth == COUNT_OF(operands->frames))
        spv_malformed(operands->job, operands->inst->offset, "the operands of %s nest too deeply",
                      operands->inst->info->name);
    operands->frames[operands->depth++] = (struct spv_operand_frame){.next = specs, .end = specs + count};
}

struct spv_operands spv_operands_of(struct job *job, const struct spv_inst *inst) {
    struct spv_operands operands = {.job = job, .inst = inst, .case_words = 1};
    expect(&operands, inst->info->operands, inst->info->operand_count);
    return operands;
}

static const struct spv_enumerant *known_enumerant(struct job *job, const struct spv_inst *inst,
                                                   enum spv_kind kind, uint32_t value) {
    const struct spv_enumerant *enumerant = spv_enumerant(&spv_kinds[kind], value);
    if (!enumerant)
        job_fail(job, VKHONE_UNSUPPORTED, "word %u: unknown %s %u", inst->offset, spv_kinds[kind].name,
                 value);
    return enumerant;
}

void spv_check_enumerant(struct job *job, const struct spv_inst *inst, enum spv_kind kind, uint32_t value) {
    if (!spv_is_among(spv_kinds[kind].bare, value))
        known_enumerant(job, inst, kind, value);
}

static void expect_parameters(struct spv_operands *operands, enum spv_kind kind, uint32_t value) {
    const struct spv_enumerant *enumerant = known_enumerant(operands->job, operands->inst, kind, value);
    expect(operands, enumerant->parameters, enumerant->parameter_count);
}

/* The kind of the next operand, with pairs opened. Returns false when the grammar has no more. */
static bool next_kind(struct spv_operands *operands, enum spv_kind *kind) {
    while (operands->depth) {
        struct spv_operand_frame *frame = &operands->frames[operands->depth - 1];
        if (frame->mask_bits) {
            uint32_t lowest = frame->mask_bits & -frame->mask_bits;
            frame->mask_bits ^= lowest;
            expect_parameters(operands, frame->mask_kind, lowest);
            continue;
        }
        bool words_left = operands->index < operands->inst->operand_count;
        if (frame->next == frame->end || (!words_left && frame->next->quantity != SPV_ONE)) {
            operands->depth--;
            continue;
        }
        *kind = frame->next->kind;
        frame->next += frame->next->quantity != SPV_ANY;
        if (spv_kinds[*kind].category != SPV_CATEGORY_COMPOSITE)
            return true;
        expect(operands,
               *kind == SpvKindPairIdRefIdRef            ? id_and_id
               : *kind == SpvKindPairIdRefLiteralInteger ? id_and_literal
                                                         : case_and_id,
               2);
    }
    return false;
}

static uint32_t width_of(const struct spv_operands *operands, enum spv_kind kind) {
    const struct spv_inst *inst = operands->inst;
    if (kind == SpvKindLiteralString)
        return spv_string_words(spv_string(operands->job, inst, operands->index));
    if (kind != SpvKindLiteralContextDependentNumber)
        return 1;
    return inst->opcode == SpvOpSwitch ? operands->case_words : inst->operand_count - operands->index;
}

bool spv_next_operand(struct spv_operands *operands, struct spv_operand *operand) {
    const struct spv_inst *inst = operands->inst;
    uint32_t words_left = inst->operand_count - operands->index;
    enum spv_kind kind;
    if (!next_kind(operands, &kind)) {
        if (words_left)
            spv_malformed(operands->job, inst->offset, "%s has too many operands", inst->info->name);
        return false;
    }
    uint32_t width = width_of(operands, kind);
    if (words_left == 0 || width > words_left)
        spv_malformed(operands->job, inst->offset, "%s has too few operands", inst->info->name);
    *operand = (struct spv_operand){kind, operands->index, width};
    operands->index += width;

    uint32_t value = inst->operands[operand->index];
    if (spv_kinds[kind].category == SPV_CATEGORY_VALUE_ENUM) {
        expect_parameters(operands, kind, value);
    } else if (spv_kinds[kind].category == SPV_CATEGORY_BIT_ENUM) {
        operands->frames[operands->depth - 1].mask_bits = value;
        operands->frames[operands->depth - 1].mask_kind = (uint8_t)kind;
    } else if (kind == SpvKindLiteralSpecConstantOpInteger) {
        const struct spv_opcode *wrapped = spv_opcode(value);
        if (!wrapped)
            job_fail(operands->job, VKHONE_UNSUPPORTED, "word %u: unknown opcode %u", inst->offset, value);
        expect(operands, wrapped->operands, wrapped->operand_count);
    }
    return true;
}

/* The words that an operand and its parameters take, if no parameter is an id; 0 if that is not plain. */
static uint32_t plain_width(enum spv_kind kind, const uint32_t *words, uint32_t words_left) {
    const struct spv_kind_info *info = &spv_kinds[kind];
    if (info->category == SPV_CATEGORY_ID || kind == SpvKindLiteralInteger ||
        spv_is_among(info->bare, words[0]))
        return 1;
    if (words_left < 2)
        return 0;
    bool is_built_in = kind == SpvKindDecoration && words[0] == SpvDecorationBuiltIn;
    return spv_is_among(info->numbered, words[0]) ||
                   (is_built_in && spv_is_among(spv_kinds[SpvKindBuiltIn].bare, words[1]))
               ? 2
               : 0;
}

/* How many parameters the bits of a mask take, if each is one id; otherwise 0. */
static uint32_t count_id_parameters(enum spv_kind kind, uint32_t mask) {
    uint32_t count = 0;
    for (; mask; mask &= mask - 1) {
        const struct spv_enumerant *bit = spv_enumerant(&spv_kinds[kind], mask & -mask);
        if (!bit)
            return 0;
        for (uint32_t i = 0; i < bit->parameter_count; i++, count++)
            if (!spv_kind_is_id(bit->parameters[i].kind) || bit->parameters[i].quantity != SPV_ONE)
                return 0;
    }
    return count;
}

/* For a last operand that only ids follow: a mask, or the opcode of a specialization constant. */
static NEVER_INLINE bool check_tail(const struct spv_inst *inst, enum spv_kind kind, uint32_t index,
                                    uint32_t *ids) {
    uint32_t value = inst->operands[index];
    uint32_t rest = inst->operand_count - index - 1;
    uint32_t rest_mask = (1U << rest) - 1;
    *ids |= rest_mask << (index + 1);
    if (spv_kinds[kind].category == SPV_CATEGORY_BIT_ENUM)
        return rest && count_id_parameters(kind, value) == rest;
    const struct spv_opcode *wrapped = kind == SpvKindLiteralSpecConstantOpInteger ? spv_opcode(value) : NULL;
    return wrapped && rest == wrapped->operand_count && (uint32_t)wrapped->outline.ids == rest_mask;
}

/* Most instructions are a few such operands. Returns false for any other, be it right or wrong. */
static bool check_quickly(const struct spv_inst *inst, uint32_t *ids) {
    const struct spv_opcode *info = inst->info;
    uint32_t index = info->outline.fixed;
    *ids = (uint32_t)info->outline.ids & ((1U << index) - 1);
    for (uint32_t next = index; next < info->operand_count; next++) {
        struct spv_operand_spec spec = info->operands[next];
        if (index == inst->operand_count)
            return spec.quantity != SPV_ONE;
        uint32_t width = plain_width(spec.kind, inst->operands + index, inst->operand_count - index);
        if (!width)
            return next + 1 == info->operand_count && check_tail(inst, spec.kind, index, ids);
        *ids |= (uint32_t)spv_kind_is_id(spec.kind) << index;
        index += width;
    }
    return index == inst->operand_count;
}

static NEVER_INLINE uint32_t check_fully(struct job *job, const struct spv_inst *inst) {
    uint32_t ids = 0;
    struct spv_operands operands = spv_operands_of(job, inst);
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);)
        ids |= operand.index <= LAST_BIT ? (uint32_t)spv_kind_is_id(operand.kind) << operand.index : 0;
    return ids;
}

uint32_t spv_check_operands(struct job *job, const struct spv_inst *inst) {
    uint32_t ids;
    return inst->operand_count <= LAST_BIT && check_quickly(inst, &ids) ? ids : check_fully(job, inst);
}
