/*
 * Removes the capabilities that nothing in the module needs, and their extensions:
 *
 *     OpCapability Float64    =>    (nothing), once the last double has gone
 *
 * A module that declares one can be used only with a device that has the feature. The grammar tells only part
 * of what needs a capability, so only those in capabilities.def may go, where the rest is written down.
 */
#include "cleanup/cleanup.h"
#include "cleanup/survey.h"
#include "spv/effects.h"
#include "spv/requirements.h"

static const struct trimmable {
    uint32_t capability, traits;
} trimmables[] = {
#define TRIM(name, traits) {SpvCapability##name, traits},
#include "cleanup/capabilities.def"
#undef TRIM
};

static const struct trimmable *find_trimmable(uint32_t capability) {
    for (size_t i = 0; i < COUNT_OF(trimmables); i++)
        if (trimmables[i].capability == capability)
            return &trimmables[i];
    return NULL;
}

/* Where the grammar allows any of several capabilities, all count as needed. */
static bool is_needed(struct survey *survey, uint32_t capability) {
    const struct trimmable *trimmable = find_trimmable(capability);
    if (!trimmable || (survey->traits & trimmable->traits) == trimmable->traits)
        return true;
    job_spend(survey->edit->job, spv_capability_requirement_count);
    for (unsigned i = 0; i < spv_capability_requirement_count; i++) {
        struct spv_capability_requirement row = spv_capability_requirements[i];
        if (row.capability == capability && row.kind != SpvKindCapability &&
            *survey_entry(survey, row.kind, row.value))
            return true;
    }
    return false;
}

/* The capability, and all that it declares implicitly. The grammar has no cycle of those. */
static u32_vector declared_by(struct job *job, uint32_t capability) {
    u32_vector all = {0};
    VECTOR_PUSH(job, all, capability);
    for (uint32_t next = 0; next < all.count; next++) {
        job_spend(job, spv_capability_requirement_count);
        for (unsigned i = 0; i < spv_capability_requirement_count; i++) {
            struct spv_capability_requirement row = spv_capability_requirements[i];
            if (row.kind == SpvKindCapability && row.value == all.items[next])
                VECTOR_PUSH(job, all, row.capability);
        }
    }
    return all;
}

static void keep(struct survey *survey, uint32_t capability) {
    u32_vector all = declared_by(survey->edit->job, capability);
    for (uint32_t i = 0; i < all.count; i++)
        *survey_entry(survey, SpvKindCapability, all.items[i]) = true;
}

/* Whether it declares a needed one that none of those kept so far does. */
static bool fills_a_gap(struct survey *survey, uint32_t capability) {
    u32_vector all = declared_by(survey->edit->job, capability);
    for (uint32_t i = 0; i < all.count; i++)
        if (!*survey_entry(survey, SpvKindCapability, all.items[i]) && is_needed(survey, all.items[i]))
            return true;
    return false;
}

static uint32_t trim_capabilities(struct survey *survey) {
    struct edit *edit = survey->edit;
    uint32_t removed = 0;
    for (const struct edit_node *node = edit_first(edit, EDIT_CAPABILITIES); node; node = node->next)
        if (is_needed(survey, node->operands[SPV_OPERAND]))
            keep(survey, node->operands[SPV_OPERAND]);
    for (struct edit_node *node = edit_first(edit, EDIT_CAPABILITIES); node; node = node->next) {
        uint32_t capability = node->operands[SPV_OPERAND];
        if (is_needed(survey, capability) || fills_a_gap(survey, capability)) {
            keep(survey, capability);
        } else {
            edit_remove(edit, node);
            removed++;
        }
    }
    return removed;
}

/* Others may loosen rules without a trace in the module, so only those of trimmable capabilities go. */
static bool extension_may_go(struct survey *survey, const char *name) {
    bool brings_trimmable = false;
    job_spend(survey->edit->job, spv_extension_requirement_count);
    for (unsigned i = 0; i < spv_extension_requirement_count; i++) {
        struct spv_extension_requirement row = spv_extension_requirements[i];
        if (strcmp(spv_extension_names[row.extension], name) != 0)
            continue;
        if (*survey_entry(survey, row.kind, row.value))
            return false;
        brings_trimmable |= row.kind == SpvKindCapability && find_trimmable(row.value);
    }
    return brings_trimmable;
}

/* A feature that nobody has reviewed may depend on any other. */
static bool is_all_reviewed(const struct edit *edit) {
    for (const struct edit_node *node = edit_first(edit, EDIT_CAPABILITIES); node; node = node->next)
        if (!spv_capability_is_reviewed(edit_word(edit, node, SPV_OPERAND)))
            return false;
    for (const struct edit_node *node = edit_first(edit, EDIT_EXTENSIONS); node; node = node->next)
        if (!spv_extension_is_reviewed(edit_string(edit, node, SPV_OPERAND)))
            return false;
    return true;
}

uint32_t cleanup_trim_capabilities(struct edit *edit) {
    if (!is_all_reviewed(edit)) {
        job_warn(edit->job,
                 "trim-capabilities was not applied: the module has an unknown capability or extension");
        return 0;
    }
    struct survey survey = survey_module(edit);
    uint32_t removed = trim_capabilities(&survey);
    for (struct edit_node *node = edit_first(edit, EDIT_EXTENSIONS); node; node = node->next) {
        if (extension_may_go(&survey, edit_string(edit, node, SPV_OPERAND))) {
            edit_remove(edit, node);
            removed++;
        }
    }
    return removed;
}
