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
    DECORATE_TARGET = 1,
    DECORATE_KIND = 2,
    DECORATE_VALUE = 3,
    TYPE_RESULT = 1,
    TYPE_WIDTH = 2,
    CONSTANT_TYPE = 1,
    CONSTANT_RESULT = 2,
    CONSTANT_VALUE = 3,
};

struct scan {
    struct shader_traits *traits;
    bool stages_only;
};

static void note_use(struct shader_traits *traits, uint32_t use) {
    traits->uses[use / 32] |= 1U << use % 32;
}

/* The length of the instruction at `offset`, or 0 where the module ends or breaks off. */
static uint32_t length_at(const struct spv_module *module, uint32_t offset) {
    uint32_t length = offset < module->word_count ? module->words[offset] >> SPV_WORD_COUNT_SHIFT : 0;
    return length <= module->word_count - offset ? length : 0;
}

static void scan_words(struct job *job, void *context) {
    static const char glsl_name[] = "GLSL.std.450";
    const struct scan *scan = context;
    struct spv_module module = spv_open(job, scan->traits->code, scan->traits->size);
    uint32_t glsl = 0;
    for (uint32_t offset = SPV_HEADER_WORDS, length; (length = length_at(&module, offset));
         offset += length) {
        const uint32_t *words = module.words + offset;
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        if (scan->stages_only && opcode == SpvOpFunction)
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

/* ---- Specialization constants ---- */

struct constant_search {
    const struct shader_traits *traits;
    uint32_t spec_id;
    struct spec_constant found;
};

static void read_number_type(const struct spv_module *module, uint32_t type, struct spec_constant *constant) {
    for (uint32_t offset = SPV_HEADER_WORDS, length; (length = length_at(module, offset)); offset += length) {
        const uint32_t *words = module->words + offset;
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        if ((opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) && length > TYPE_WIDTH &&
            words[TYPE_RESULT] == type) {
            constant->type = opcode;
            constant->width = words[TYPE_WIDTH];
            return;
        }
    }
}

static void find_constant(struct job *job, void *context) {
    struct constant_search *search = context;
    struct spv_module module = spv_open(job, search->traits->code, search->traits->size);
    uint32_t id = 0;
    for (uint32_t offset = SPV_HEADER_WORDS, length; (length = length_at(&module, offset));
         offset += length) {
        const uint32_t *words = module.words + offset;
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        if (opcode == SpvOpFunction)
            return;
        if (opcode == SpvOpDecorate && length > DECORATE_VALUE &&
            words[DECORATE_KIND] == SpvDecorationSpecId && words[DECORATE_VALUE] == search->spec_id)
            id = words[DECORATE_TARGET];
        if (length <= CONSTANT_RESULT || words[CONSTANT_RESULT] != id)
            continue;
        if (opcode == SpvOpSpecConstantTrue || opcode == SpvOpSpecConstantFalse) {
            search->found = (struct spec_constant){SpvOpTypeBool, 1, opcode == SpvOpSpecConstantTrue};
            return;
        }
        if (opcode == SpvOpSpecConstant && length > CONSTANT_VALUE) {
            uint64_t high = length > CONSTANT_VALUE + 1 ? words[CONSTANT_VALUE + 1] : 0;
            search->found.bits = high << 32 | words[CONSTANT_VALUE];
            read_number_type(&module, words[CONSTANT_TYPE], &search->found);
            return;
        }
    }
}

struct spec_constant shader_spec_constant(const struct shader_traits *traits, uint32_t spec_id) {
    struct constant_search search = {.traits = traits, .spec_id = spec_id};
    struct job job;
    job_init(&job, NULL);
    (void)job_try(&job, find_constant, &search);
    job_finish(&job);
    return search.found;
}
