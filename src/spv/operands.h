/*
 * Reads an instruction's operands by the grammar:
 *
 *     struct spv_operands operands = spv_operands_of(job, &inst);
 *     for (struct spv_operand operand; spv_next_operand(&operands, &operand);)
 *         ...
 *
 * Pairs come as two operands, and an enumerant's parameters follow it. Too few or too many words, an
 * unterminated string and an unknown enumerant all fail the job. Ids are not checked against the bound.
 */
#pragma once

#include "spv/module.h"

struct spv_operand {
    enum spv_kind kind;
    uint32_t index; /* into the instruction's operands */
    uint32_t word_count;
};

struct spv_operands {
    struct job *job;
    const struct spv_inst *inst;
    uint32_t case_words; /* the width of OpSwitch's literals: 1, unless the caller sets it to 2 */
    uint32_t index;
    uint32_t depth;
    struct spv_operand_frame {
        const struct spv_operand_spec *next, *end;
        uint32_t mask_bits; /* bits of the last mask whose parameters are still to come */
        uint8_t mask_kind;
    } frames[4];
};

struct spv_operands spv_operands_of(struct job *job, const struct spv_inst *inst);
bool spv_next_operand(struct spv_operands *operands, struct spv_operand *operand);

static inline bool spv_kind_is_id(enum spv_kind kind) {
    return spv_kinds[kind].category == SPV_CATEGORY_ID;
}

/*
 * Fails the job unless the operands fit the grammar. Returns a mask of those that are ids, where bit 31
 * speaks for all later ones too. It reads OpSwitch's literals as one word each.
 */
uint32_t spv_check_operands(struct job *job, const struct spv_inst *inst);

/* Fails the job if the grammar lacks the enumerant. */
void spv_check_enumerant(struct job *job, const struct spv_inst *inst, enum spv_kind kind, uint32_t value);

/* The string that starts at operand word `index`. Fails the job if there is none. */
const char *spv_string(struct job *job, const struct spv_inst *inst, uint32_t index);
uint32_t spv_string_words(const char *string);
