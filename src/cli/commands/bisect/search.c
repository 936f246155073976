#include "cli/commands/bisect/search.h"

enum {
    FEW_ITEMS = 12
};

/*
 * The shortest run of candidates that is enough, together with what is known to be needed, ends in
 * another needed item. Only the candidates before that one remain.
 */
string_vector search_needed(struct job *job, string_vector items, is_enough_function *is_enough,
                            void *context) {
    string_vector needed = {0}, trial = {0};
    for (uint32_t enough = items.count; enough > 0; enough--) {
        if (needed.count && is_enough(context, &needed))
            break;
        for (uint32_t too_few = 0; too_few + 1 < enough;) {
            uint32_t middle = too_few + (enough - too_few) / 2;
            trial.count = 0;
            VECTOR_APPEND(job, trial, needed.items, needed.count);
            VECTOR_APPEND(job, trial, items.items, middle);
            *(is_enough(context, &trial) ? &enough : &too_few) = middle;
        }
        VECTOR_PUSH(job, needed, items.items[enough - 1]);
    }
    return needed;
}

/* Tries the items whose index has these bits under the mask, and then the others. */
static string_vector try_parts(struct job *job, string_vector items, uint32_t mask, uint32_t bits,
                               is_enough_function *is_enough, void *context) {
    string_vector parts[2] = {0};
    for (uint32_t i = 0; i < items.count; i++)
        VECTOR_PUSH(job, parts[(i & mask) != bits], items.items[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (is_enough(context, &parts[i]))
            return parts[i];
    return (string_vector){0};
}

/* The indices of any two items differ in some bit. */
string_vector search_harmless(struct job *job, string_vector items, is_enough_function *is_enough,
                              void *context) {
    string_vector found = {0};
    for (uint32_t bit = 1; bit < items.count && !found.count; bit *= 2)
        found = try_parts(job, items, bit, 0, is_enough, context);
    bool tries_each = items.count > 2 && items.count <= FEW_ITEMS;
    for (uint32_t i = 0; tries_each && i < items.count && !found.count; i++)
        found = try_parts(job, items, UINT32_MAX, i, is_enough, context);
    return found;
}
