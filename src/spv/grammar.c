#include "spv/grammar.h"

#include <string.h>

const struct spv_enumerant *spv_enumerant(const struct spv_kind_info *kind, uint32_t value) {
    /* Values are distinct and have few gaps, so the distance to one bounds the distance to its row. */
    uint32_t low = 0;
    uint32_t high = value < kind->enumerant_count ? value + 1 : kind->enumerant_count;
    for (uint32_t probe = high - 1; low < high; probe = (low + high) / 2) {
        const struct spv_enumerant *enumerant = &kind->enumerants[probe];
        if (enumerant->value == value)
            return enumerant;
        if (enumerant->value < value) {
            low = probe + 1;
        } else {
            high = probe;
            low = enumerant->value - value < probe - low ? probe - (enumerant->value - value) : low;
        }
    }
    return NULL;
}

const struct spv_kind_info *spv_instruction_set(const char *name) {
    for (unsigned i = 0; i < spv_instruction_set_count; i++)
        if (strcmp(spv_instruction_sets[i].name, name) == 0)
            return &spv_instruction_sets[i];
    return NULL;
}
