/* The names that `uses` takes. There are a thousand, so a set that has such a rule gets a hash table. */
#include "base/spelling.h"
#include "rules/rule.h"
#include "spv/grammar.h"

/* Names are numbered: each use has its own number, and the opcodes' aliases follow. */
static uint32_t number_count(void) {
    return USE_LIMIT + spv_opcode_alias_count;
}

/* Most numbers have none. */
static const char *name_of(uint32_t number) {
    if (number >= USE_LIMIT)
        return spv_opcode_aliases[number - USE_LIMIT].name;
    if (number < USE_FIRST_FUNCTION)
        return spv_opcode(number) ? spv_opcode(number)->name : NULL;
    const struct spv_enumerant *function =
        spv_enumerant(spv_instruction_set("GLSL.std.450"), number - USE_FIRST_FUNCTION);
    return function ? function->name : NULL;
}

/* The slot that holds the name's number plus one, or the free one where that belongs. */
static uint32_t *slot_for(uint32_t *table, const char *text, size_t length) {
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + ((unsigned char)text[i] | ' ');
    while (table[hash %= number_count()] && !spelling_matches(text, length, name_of(table[hash] - 1)))
        hash++;
    return &table[hash];
}

static uint32_t *make_table(struct job *job) {
    uint32_t *table = JOB_NEW(job, uint32_t, number_count());
    for (uint32_t number = 0; number < number_count(); number++) {
        const char *name = name_of(number);
        if (name)
            *slot_for(table, name, strlen(name)) = number + 1;
    }
    return table;
}

bool use_find(struct job *job, struct rule_set *set, const char *text, uint32_t *use) {
    if (!set->use_table)
        set->use_table = make_table(job);
    const size_t length = strlen(text), suffix_length = strlen("KHR");
    uint32_t slot = *slot_for(set->use_table, text, length);
    /* An opcode loses its extension's suffix when it joins the core, but tools still print both. */
    const char *suffix = length > suffix_length ? text + length - suffix_length : "";
    if (!slot && (name_matches(suffix, "KHR") || name_matches(suffix, "EXT")))
        slot = *slot_for(set->use_table, text, length - suffix_length);
    if (slot)
        *use = slot <= USE_LIMIT ? slot - 1 : spv_opcode_aliases[slot - 1 - USE_LIMIT].opcode;
    return slot != 0;
}

const char *use_nearest(const char *text) {
    struct spelling_guess guess = {.word = text, .length = strlen(text)};
    for (uint32_t use = 0; use < USE_LIMIT; use++)
        if (name_of(use))
            spelling_consider(&guess, name_of(use));
    return guess.nearest;
}
