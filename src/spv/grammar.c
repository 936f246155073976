#include "spv/grammar.h"

#include <string.h>

const struct spv_enumerant *spv_enumerant(const struct spv_kind_info *kind, uint32_t value) {
    /* The common values are the low ones, and those have few gaps: start at the value's own place. */
    uint32_t low = 0;
    uint32_t high = value < kind->enumerant_count ? value + 1 : kind->enumerant_count;
    uint32_t probe = high - 1;
    while (low < high) {
        const struct spv_enumerant *enumerant = &kind->enumerants[probe];
        if (enumerant->value == value)
            return enumerant;
        if (enumerant->value < value)
            low = probe + 1;
        else
            high = probe;
        probe = (low + high) / 2;
    }
    return NULL;
}

const struct spv_kind_info *spv_instruction_set(const char *name) {
    for (unsigned i = 0; i < spv_instruction_set_count; i++)
        if (strcmp(spv_instruction_sets[i].name, name) == 0)
            return &spv_instruction_sets[i];
    return NULL;
}
