/*
 * A header may claim any id bound, and tools that delete code leave wide gaps between ids. Tables indexed
 * by id would then dwarf the module, so such a module gets the ids 1, 2, 3... in order of appearance.
 */
#include "spv/layout.h"
#include "spv/operands.h"

enum {
    IDS_PER_WORD = 2,
    SPARE_IDS = 16384
};

struct renumbering {
    struct job *job;
    struct id_entry {
        uint32_t old_id, new_id;
        uint32_t type;       /* the old id of its type */
        uint32_t is_64_bits; /* if it is an integer type */
    } * entries;
    uint32_t mask;
    uint32_t bound;
};

static struct id_entry *entry_of(struct renumbering *ids, uint32_t id) {
    for (uint32_t i = (uint32_t)(id * UINT64_C(0x9e3779b97f4a7c15) >> 32);; i++) {
        struct id_entry *entry = &ids->entries[i & ids->mask];
        if (!entry->new_id)
            *entry = (struct id_entry){.old_id = id, .new_id = ids->bound++};
        if (entry->old_id == id)
            return entry;
        job_spend(ids->job, 1);
    }
}

static void renumber(struct renumbering *ids, const struct spv_inst *inst, uint32_t *words) {
    uint32_t *operands = words + inst->end - inst->operand_count;
    if (inst->type)
        words[inst->offset + 1] = entry_of(ids, inst->type)->new_id;
    if (inst->result) {
        struct id_entry *result = entry_of(ids, inst->result);
        result->type = inst->type;
        result->is_64_bits = inst->opcode == SpvOpTypeInt && inst->operands[SPV_NUMBER_WIDTH] > 32;
        operands[-1] = result->new_id;
    }
    struct spv_operands reader = spv_operands_of(ids->job, inst);
    if (inst->opcode == SpvOpSwitch)
        reader.case_words +=
            entry_of(ids, entry_of(ids, inst->operands[SPV_SWITCH_SELECTOR])->type)->is_64_bits;
    for (struct spv_operand operand; spv_next_operand(&reader, &operand);)
        if (spv_kind_is_id(operand.kind))
            operands[operand.index] = entry_of(ids, inst->operands[operand.index])->new_id;
}

void spv_limit_bound(struct job *job, struct spv_module *module) {
    if (module->bound <= module->word_count * IDS_PER_WORD + SPARE_IDS)
        return;
    uint32_t size = 1;
    while (size < module->word_count + module->word_count / 4)
        size *= 2;
    struct renumbering ids = {job, JOB_NEW(job, struct id_entry, size), size - 1, 1};
    uint32_t *words = job_copy(job, module->words, module->word_count, sizeof *words);
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst);)
        renumber(&ids, &inst, words);
    job_release(job, ids.entries, size * sizeof *ids.entries);
    module->words = words;
    module->bound = words[SPV_HEADER_BOUND] = ids.bound;
}
