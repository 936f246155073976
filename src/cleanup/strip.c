/*
 * Removes what a module says beyond what it computes. `strip-debug` takes what describes the source: its
 * text, names, paths and lines. `strip-nonsemantic` takes every non-semantic instruction set, and the
 * decorations that HLSL compilers add for reflection.
 */
#include "cleanup/cleanup.h"
#include "spv/nonsemantic.h"

enum use {
    UNUSED,
    FORMERLY_USED,
    USED,
};

struct strip {
    struct edit *edit;
    bool (*goes)(const struct edit *edit, const struct edit_node *node);
    uint8_t *uses; /* enum use, by id */
    u32_vector positions;
    uint32_t removed;
};

static enum spv_set_kind kind_of(const struct edit *edit, const struct edit_node *import) {
    return spv_set_kind(edit_string(edit, import, SPV_OPERAND));
}

static bool is_gone(const struct edit *edit, uint32_t id) {
    const struct edit_node *definition = id < edit->ids.count ? edit->ids.items[id].definition : NULL;
    return definition && definition->opcode == SpvOpNop;
}

/* Nothing but an extended instruction can use a set, or the result of one that is non-semantic. */
static bool has_lost_operand(const struct edit *edit, const struct edit_node *node) {
    if (!spv_is_ext_inst(node->opcode))
        return false;
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (i != SPV_EXT_NUMBER && is_gone(edit, node->operands[i]))
            return true;
    return false;
}

static void note_uses(struct strip *strip, const struct edit_node *node, enum use use) {
    edit_id_positions(strip->edit, node, &strip->positions);
    for (uint32_t i = 0; i < strip->positions.count; i++) {
        uint32_t id = node->operands[strip->positions.items[i]];
        if (id < strip->edit->ids.count && strip->uses[id] < use)
            strip->uses[id] = (uint8_t)use;
    }
}

static void take(struct strip *strip, struct edit_node *node) {
    cleanup_remove(strip->edit, node);
    strip->removed++;
}

/* Removes the chosen instructions, and then the strings that are not in use but were at `least` this much. */
static void sweep(struct strip *strip, enum use least) {
    struct edit *edit = strip->edit;
    strip->uses = JOB_NEW(edit->job, uint8_t, edit->ids.count);
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++) {
        for (struct edit_node *node = edit_first(edit, section); node; node = node->next) {
            bool goes = strip->goes(edit, node) || has_lost_operand(edit, node);
            if (spv_is_ext_inst(node->opcode) || node->opcode == SpvOpLine || node->opcode == SpvOpSource)
                note_uses(strip, node, goes ? FORMERLY_USED : USED);
            if (goes)
                take(strip, node);
        }
    }
    for (struct edit_node *node = edit_first(edit, EDIT_DEBUG); node; node = node->next)
        if (node->opcode == SpvOpString && strip->uses[node->result] >= least &&
            strip->uses[node->result] != USED)
            take(strip, node);
}

static void remove_extension(struct strip *strip, const char *name) {
    for (struct edit_node *node = edit_first(strip->edit, EDIT_EXTENSIONS); node; node = node->next)
        if (node->opcode == SpvOpExtension && strcmp(edit_string(strip->edit, node, SPV_OPERAND), name) == 0)
            take(strip, node);
}

static void remove_set_extensions(struct strip *strip) {
    for (const struct edit_node *node = edit_first(strip->edit, EDIT_IMPORTS); node; node = node->next)
        if (node->opcode == SpvOpExtInstImport && kind_of(strip->edit, node) != SPV_SET_SEMANTIC)
            return;
    remove_extension(strip, "SPV_KHR_non_semantic_info");
    remove_extension(strip, "SPV_KHR_relaxed_extended_instruction");
}

static bool holds(const struct edit *edit, enum edit_section section, uint32_t opcode) {
    const struct edit_node *node = edit_first(edit, section);
    while (node && node->opcode != opcode)
        node = node->next;
    return node;
}

/* ---- strip-debug ---- */

static bool describes_source(const struct edit *edit, const struct edit_node *node) {
    switch (node->opcode) {
    case SpvOpExtInstImport:
        return kind_of(edit, node) >= SPV_SET_SHADER_DEBUG;
    case SpvOpSource:
        return node->operands[SPV_SOURCE_LANGUAGE] != SpvSourceLanguageHLSL;
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
        return true;
    default:
        return false;
    }
}

uint32_t cleanup_strip_debug(struct edit *edit) {
    struct strip strip = {.edit = edit, .goes = describes_source};
    /* Mesa goes by the language to decide what OpKill means, so that much must stay. */
    bool language_matters = holds(edit, EDIT_CODE, SpvOpKill);
    for (struct edit_node *node = edit_first(edit, EDIT_DEBUG); node; node = node->next) {
        if (node->opcode != SpvOpSource)
            continue;
        if (!language_matters) {
            take(&strip, node);
        } else if (node->operand_count > SPV_SOURCE_FILE) {
            node->operand_count = SPV_SOURCE_FILE;
            strip.removed++;
        }
    }
    sweep(&strip, UNUSED);
    remove_set_extensions(&strip);
    return strip.removed;
}

/* ---- strip-nonsemantic ---- */

static bool is_for_reflection(uint32_t decoration) {
    return decoration == SpvDecorationUserSemantic || decoration == SpvDecorationUserTypeGOOGLE ||
           decoration == SpvDecorationCounterBuffer;
}

static bool is_nonsemantic(const struct edit *edit, const struct edit_node *node) {
    switch (node->opcode) {
    case SpvOpExtInstImport:
        return kind_of(edit, node) != SPV_SET_SEMANTIC;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
        return is_for_reflection(edit_word(edit, node, SPV_DECORATE_KIND));
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
        return is_for_reflection(edit_word(edit, node, SPV_MEMBER_DECORATE_KIND));
    default:
        return false;
    }
}

uint32_t cleanup_strip_nonsemantic(struct edit *edit) {
    struct strip strip = {.edit = edit, .goes = is_nonsemantic};
    sweep(&strip, FORMERLY_USED);
    remove_set_extensions(&strip);
    remove_extension(&strip, "SPV_GOOGLE_user_type");
    /* Each of these two also allows the instructions that carry a decoration's string or id. */
    if (!holds(edit, EDIT_DECORATIONS, SpvOpDecorateString) &&
        !holds(edit, EDIT_DECORATIONS, SpvOpMemberDecorateString)) {
        remove_extension(&strip, "SPV_GOOGLE_decorate_string");
        if (edit->original.version >= SPV_VERSION_1_3 || !holds(edit, EDIT_DECORATIONS, SpvOpDecorateId))
            remove_extension(&strip, "SPV_GOOGLE_hlsl_functionality1");
    }
    return strip.removed;
}
