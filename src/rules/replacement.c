/*
 * A replacement fits if it asks the pipeline for nothing that the original did not, and gives it all that
 * the original did. It may read fewer inputs and descriptors, and write more outputs.
 */
#include "rules/interface.h"
#include "rules/rules.h"
#include "spv/layout.h"
#include "spv/operands.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_COMPARISONS = 50000000
};

struct comparison {
    const void *original, *replacement;
    size_t original_size, replacement_size;
    const char *reading; /* the module to blame for a failure; NULL once both are read */
};

/* Variables may alias one place with several types, so this prefers the nearest to `slot`. */
static const struct slot *counterpart(struct job *job, const slot_vector *slots, const struct slot *slot) {
    const struct slot *found = NULL;
    job_spend(job, slots->count);
    for (uint32_t i = 0; i < slots->count; i++) {
        const struct slot *other = &slots->items[i];
        if (other->kind != slot->kind || strcmp(other->place, slot->place) != 0)
            continue;
        if (!found || (strcmp(other->type, slot->type) == 0 &&
                       (strcmp(found->type, slot->type) != 0 || other->bytes > found->bytes)))
            found = other;
    }
    return found;
}

static void check_slot(struct job *job, const struct slot *slot, const struct slot *original) {
    if (!original) {
        if (slot->kind == SLOT_INPUT || slot->kind == SLOT_DESCRIPTOR || slot->kind == SLOT_PUSH_CONSTANTS)
            job_fail(job, VKHONE_UNSUPPORTED, "it adds %s, which the original lacks", slot->place);
        return;
    }
    if (strcmp(slot->type, original->type) != 0)
        job_fail(job, VKHONE_UNSUPPORTED, "%s is %s, but %s in the original", slot->place, slot->type,
                 original->type);
    if (slot->count > original->count)
        job_fail(job, VKHONE_UNSUPPORTED, "%s has more elements than the original's %llu", slot->place,
                 (unsigned long long)original->count);
    if (slot->bytes > original->bytes && original->bytes)
        job_fail(job, VKHONE_UNSUPPORTED, "%s takes %llu bytes, but %llu in the original", slot->place,
                 (unsigned long long)slot->bytes, (unsigned long long)original->bytes);
}

static void compare(struct job *job, void *context) {
    struct comparison *comparison = context;
    comparison->reading = "it";
    slot_vector replacement = interface_of(job, comparison->replacement, comparison->replacement_size);
    comparison->reading = "the original";
    slot_vector original = interface_of(job, comparison->original, comparison->original_size);
    comparison->reading = NULL;

    job->fuel = MAX_COMPARISONS;
    for (uint32_t i = 0; i < original.count; i++) {
        const struct slot *slot = &original.items[i];
        if ((slot->kind == SLOT_ENTRY_POINT || slot->kind == SLOT_OUTPUT) &&
            !counterpart(job, &replacement, slot))
            job_fail(job, VKHONE_UNSUPPORTED, "it lacks %s", slot->place);
    }
    for (uint32_t i = 0; i < replacement.count; i++)
        check_slot(job, &replacement.items[i], counterpart(job, &original, &replacement.items[i]));
}

bool replacement_fits(const void *original, size_t original_size, const void *replacement,
                      size_t replacement_size, char *difference, size_t capacity) {
    struct comparison comparison = {original, replacement, original_size, replacement_size, NULL};
    struct job job;
    job_init(&job, NULL);
    bool fits = job_try(&job, compare, &comparison);
    if (!fits && comparison.reading)
        (void)snprintf(difference, capacity, "%s cannot be read: %s", comparison.reading, job.reason);
    else
        (void)snprintf(difference, capacity, "%s", job.reason);
    job_finish(&job);
    return fits;
}

struct renaming {
    const void *original;
    size_t original_size;
    struct file_contents *replacement;
};

/* A zeroed instruction, unless there is exactly one of the model. UINT32_MAX stands for any. */
static struct spv_inst only_entry_point(struct job *job, const struct spv_module *module, uint32_t model) {
    struct spv_inst found = {0};
    uint32_t count = 0;
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst) && inst.opcode != SpvOpFunction;) {
        if (inst.opcode == SpvOpEntryPoint &&
            (model == UINT32_MAX || inst.operands[SPV_ENTRY_MODEL] == model)) {
            found = inst;
            count++;
        }
    }
    return count == 1 ? found : (struct spv_inst){0};
}

static void take_name(struct job *job, void *context) {
    const struct renaming *renaming = context;
    struct spv_module module = spv_open(job, renaming->replacement->bytes, renaming->replacement->size);
    struct spv_inst own = only_entry_point(job, &module, UINT32_MAX);
    if (!own.info || strcmp(spv_string(job, &own, SPV_ENTRY_NAME), "main") != 0)
        return;
    struct spv_module original = spv_open(job, renaming->original, renaming->original_size);
    struct spv_inst wanted = only_entry_point(job, &original, own.operands[SPV_ENTRY_MODEL]);
    if (!wanted.info || strcmp(spv_string(job, &wanted, SPV_ENTRY_NAME), "main") == 0)
        return;
    uint32_t name_words = spv_string_words(spv_string(job, &wanted, SPV_ENTRY_NAME));
    uint32_t start = own.offset + 1 + SPV_ENTRY_NAME, end = start + spv_string_words("main");
    uint32_t length = own.end - own.offset + name_words - (end - start);
    u32_vector words = {0};
    VECTOR_APPEND(job, words, module.words, start);
    VECTOR_APPEND(job, words, wanted.operands + SPV_ENTRY_NAME, name_words);
    VECTOR_APPEND(job, words, module.words + end, module.word_count - end);
    words.items[own.offset] = spv_first_word(SpvOpEntryPoint, length);
    size_t size = words.count * sizeof *words.items;
    char *bytes = length <= SPV_MAX_INSTRUCTION_WORDS ? calloc(size + 1, 1) : NULL;
    if (!bytes)
        return;
    free(renaming->replacement->bytes);
    *renaming->replacement = (struct file_contents){memcpy(bytes, words.items, size), size};
}

void replacement_take_name(const void *original, size_t original_size, struct file_contents *replacement) {
    struct job job;
    job_init(&job, NULL);
    /* replacement_fits tells of a module that cannot be read. */
    (void)job_try(&job, take_name, &(struct renaming){original, original_size, replacement});
    job_finish(&job);
}
