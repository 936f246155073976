/*
 * A bounds-checked view of a module's words:
 *
 *     for (struct spv_inst inst = {0}; spv_next(job, &module, &inst);)
 *         ...
 *
 * Every fault fails the job, with the index of the word where it lies.
 */
#pragma once

#include "base/job.h"
#include "spv/grammar.h"

enum {
    SPV_MAGIC = 0x07230203,
    SPV_VERSION_1_3 = 0x10300,
    SPV_VERSION_1_4 = 0x10400,
    SPV_VERSION_1_5 = 0x10500,
    SPV_VERSION_1_6 = 0x10600,
    SPV_WORD_COUNT_SHIFT = 16,
    SPV_OPCODE_MASK = 0xffff,
    SPV_MAX_INSTRUCTION_WORDS = 0xffff,
};

enum spv_header_word {
    SPV_HEADER_MAGIC,
    SPV_HEADER_VERSION,
    SPV_HEADER_GENERATOR,
    SPV_HEADER_BOUND,
    SPV_HEADER_SCHEMA,
    SPV_HEADER_WORDS,
};

/* The upper half of the generator word is a tool's registered number. */
enum {
    SPV_GENERATOR_TOOL_SHIFT = 16,
    SPV_TOOL_DXC = 14,
};

/* The limits on a module. The last two are the specification's own. */
enum {
    SPV_MAX_BYTES = 64 << 20,
    SPV_MAX_BOUND = 4194303,
    SPV_MAX_NESTING = 1023,
};

struct spv_module {
    const uint32_t *words; /* in the host's byte order, the header included */
    uint32_t word_count;
    uint32_t version;
    uint32_t bound;
};

struct spv_inst {
    const struct spv_opcode *info;
    const uint32_t *operands; /* those after the result type and the result */
    uint32_t operand_count;   /* in words; at least info->required */
    uint32_t opcode;
    uint32_t type, result; /* 0 if the opcode has none; otherwise within the bound */
    uint32_t offset, end;  /* the words that it takes up in the module */
};

/* Checks the header. The view borrows `code`, unless that is misaligned or in the other byte order. */
struct spv_module spv_open(struct job *job, const void *code, size_t size);

/* Renumbers a module whose id bound is far above its size, so that tables indexed by id stay small. */
void spv_limit_bound(struct job *job, struct spv_module *module);

_Noreturn void spv_malformed(struct job *job, uint32_t word, const char *format, ...) PRINTF_LIKE(3);

/* The slow half of spv_next: says what is wrong with the instruction at `offset`. */
_Noreturn void spv_reject(struct job *job, const struct spv_module *module, uint32_t offset);

/* Decodes the instruction that starts at word `offset`, which must be within the module. */
static inline struct spv_inst spv_inst_at(struct job *job, const struct spv_module *module, uint32_t offset) {
    const uint32_t *words = module->words + offset;
    uint32_t length = words[0] >> SPV_WORD_COUNT_SHIFT;
    uint32_t opcode = words[0] & SPV_OPCODE_MASK;
    const struct spv_opcode *info = spv_opcode(opcode);
    if (UNLIKELY(!info))
        spv_reject(job, module, offset);
    uint32_t first = 1U + info->has_type + info->has_result;
    if (UNLIKELY(length < first + info->required || length > module->word_count - offset))
        spv_reject(job, module, offset);
    uint32_t type = info->has_type ? words[1] : 0;
    if (info->has_type && UNLIKELY(type - 1 >= module->bound - 1))
        spv_reject(job, module, offset);
    uint32_t result = info->has_result ? words[first - 1] : 0;
    if (info->has_result && UNLIKELY(result - 1 >= module->bound - 1))
        spv_reject(job, module, offset);
    return (struct spv_inst){info, words + first, length - first, opcode,
                             type, result,        offset,         offset + length};
}

/* Steps to the next instruction, or to the first if `inst` is zeroed. Returns false at the end. */
static inline bool spv_next(struct job *job, const struct spv_module *module, struct spv_inst *inst) {
    uint32_t offset = inst->end ? inst->end : SPV_HEADER_WORDS;
    if (offset >= module->word_count)
        return false;
    *inst = spv_inst_at(job, module, offset);
    return true;
}

static inline uint32_t spv_first_word(uint32_t opcode, uint32_t length) {
    return length << SPV_WORD_COUNT_SHIFT | opcode;
}
