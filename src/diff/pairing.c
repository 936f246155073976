#include "diff/pairing.h"

#include <stdlib.h>

struct keyed_line {
    uint64_t key;
    struct line *line;
    bool is_new;
};

static int compare_keyed(const void *left, const void *right) {
    const struct keyed_line *a = left;
    const struct keyed_line *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->line->number > b->line->number) - (a->line->number < b->line->number);
}

static void add_keyed(struct pairing *pairing, const line_vector *lines, line_key *key, bool is_new) {
    FOR_EACH_LINE (line, *lines) {
        struct keyed_line keyed = {key(line), line, is_new};
        if (keyed.key != NO_KEY)
            VECTOR_PUSH(pairing->aligner.job, pairing->keyed, keyed);
    }
}

void pair_sets(struct pairing *pairing, const line_vector *old, const line_vector *new, line_key *key) {
    pairing->pairs.count = pairing->keyed.count = 0;
    add_keyed(pairing, old, key, false);
    add_keyed(pairing, new, key, true);
    struct keyed_line *keyed = pairing->keyed.items;
    if (keyed)
        qsort(keyed, pairing->keyed.count, sizeof *keyed, compare_keyed);

    /* Old lines have the lower numbers, and so come first among those with their key. */
    for (uint32_t first = 0, end = 0; first < pairing->keyed.count; first = end) {
        uint32_t first_new = first;
        for (; end < pairing->keyed.count && keyed[end].key == keyed[first].key; end++)
            first_new += !keyed[end].is_new;
        for (uint32_t a = first, b = first_new; a < first_new && b < end; a++, b++)
            VECTOR_PUSH(pairing->aligner.job, pairing->pairs,
                        (struct line_pair){keyed[a].line, keyed[b].line, end - first - 2});
    }
}

void pair_code(struct pairing *pairing, const struct line *old, const struct line *new,
               line_key *const keys[]) {
    struct job *job = pairing->aligner.job;
    line_vector *code = pairing->code;
    for (int side = 0; side < 2; side++) {
        code[side].count = 0;
        FOR_EACH_LINE (line, (side ? new : old)->body)
            if (line->role == ROLE_CODE)
                VECTOR_PUSH(job, code[side], line);
        VECTOR_RESET(job, pairing->keys[side], code[side].count);
    }
    VECTOR_RESET(job, pairing->matches, code[0].count);
    int32_t *matches = pairing->matches.items;
    for (uint32_t i = 0; i < code[0].count; i++)
        matches[i] = NOT_ALIGNED;

    for (; *keys; keys++) {
        for (int side = 0; side < 2; side++)
            for (uint32_t i = 0; i < code[side].count; i++)
                pairing->keys[side].items[i] = (*keys)(code[side].items[i]);
        align_gaps(&pairing->aligner,
                   &(struct alignment){pairing->keys[0].items, pairing->keys[1].items, (int32_t)code[0].count,
                                       (int32_t)code[1].count, matches});
    }

    pairing->pairs.count = 0;
    for (uint32_t i = 0; i < code[0].count; i++)
        if (matches[i] != NOT_ALIGNED)
            VECTOR_PUSH(job, pairing->pairs,
                        (struct line_pair){.old = code[0].items[i], .new = code[1].items[matches[i]]});
}

void link_pairs(const struct pairing *pairing) {
    for (uint32_t i = 0; i < pairing->pairs.count; i++) {
        struct line_pair pair = pairing->pairs.items[i];
        pair.old->link = pair.new;
        pair.new->link = pair.old;
    }
}
