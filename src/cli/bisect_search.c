#include "cli/bisect_search.h"

/*
 * The shortest run of candidates that is enough, together with what is known to be needed, ends in
 * another needed item. Only the candidates before that one remain.
 */
name_vector search_needed(struct job *job, name_vector items, is_enough_function *is_enough, void *context) {
    name_vector needed = {0}, trial = {0};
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
