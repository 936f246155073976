/* Walks the words without the grammar, so that rules also match shaders that the optimizer cannot read. */
#include "rules/shader_traits.h"

#include "spv/operands.h"

/* Words within instructions. */
enum {
    ENTRY_POINT_MODEL = 1,
    IMPORT_RESULT = 1,
    IMPORT_NAME = 2,
    EXT_INST_SET = 3,
    EXT_INST_FUNCTION = 4,
};

struct scan {
    struct shader_traits *traits;
    bool stages_only;
};

static void note_use(struct shader_traits *traits, uint32_t use) {
    traits->uses[use / 32] |= 1U << use % 32;
}

static void scan_words(struct job *job, void *context) {
    static const char glsl_name[] = "GLSL.std.450";
    const struct scan *scan = context;
    struct spv_module module = spv_open(job, scan->traits->code, scan->traits->size);
    uint32_t glsl = 0;
    for (uint32_t offset = SPV_HEADER_WORDS, length; offset < module.word_count; offset += length) {
        const uint32_t *words = module.words + offset;
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        length = words[0] >> SPV_WORD_COUNT_SHIFT;
        if (length == 0 || length > module.word_count - offset ||
            (scan->stages_only && opcode == SpvOpFunction))
            return;
        if (opcode < USE_FIRST_FUNCTION)
            note_use(scan->traits, opcode);
        if (opcode == SpvOpEntryPoint && length > ENTRY_POINT_MODEL)
            scan->traits->stages |= stage_bit(words[ENTRY_POINT_MODEL]);
        if (opcode == SpvOpExtInstImport && length == IMPORT_NAME + spv_string_words(glsl_name) &&
            memcmp(words + IMPORT_NAME, glsl_name, sizeof glsl_name) == 0)
            glsl = words[IMPORT_RESULT];
        if (opcode == SpvOpExtInst && length > EXT_INST_FUNCTION && words[EXT_INST_SET] == glsl &&
            words[EXT_INST_FUNCTION] < USE_LIMIT - USE_FIRST_FUNCTION)
            note_use(scan->traits, USE_FIRST_FUNCTION + words[EXT_INST_FUNCTION]);
    }
}

static void learn(struct shader_traits *traits, bool stages_only) {
    struct job job;
    job_init(&job, NULL);
    (void)job_try(&job, scan_words, &(struct scan){traits, stages_only});
    job_finish(&job);
    traits->knows_stages = true;
    traits->knows_uses = !stages_only;
}

uint32_t shader_stages(struct shader_traits *traits) {
    if (!traits->knows_stages)
        learn(traits, true);
    return traits->stages;
}

bool shader_uses(struct shader_traits *traits, uint32_t use) {
    if (!traits->knows_uses)
        learn(traits, false);
    return traits->uses[use / 32] >> use % 32 & 1;
}
