/* Walks the words without the grammar, so that rules also match shaders that the optimizer cannot read. */
#include "rules/shader_traits.h"

#include "spv/operands.h"

/* Words within instructions. */
enum {
    CAPABILITY_KIND = 1,
    ENTRY_POINT_MODEL = 1,
    ENTRY_POINT_FUNCTION = 2,
    ENTRY_POINT_NAME = 3,
    MODE_FUNCTION = 1,
    MODE_KIND = 2,
    MODE_ARGUMENTS = 3,
    STRING_TEXT = 2,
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

enum {
    MAX_NAME_BYTES = 1024 /* a longer string is the text of a source file */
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

/* The string that starts at a word of an instruction. NULL if it has no end, or is too long for a name. */
static const char *name_at(const uint32_t *words, uint32_t length, uint32_t index) {
    size_t room = index < length ? (length - index) * sizeof *words : 0;
    return room && memchr(words + index, 0, room < MAX_NAME_BYTES ? room : MAX_NAME_BYTES)
               ? (const char *)(words + index)
               : NULL;
}

/* A fault in the header ends the step, which then has found nothing. */
static void try_reading(void (*step)(struct job *job, void *context), void *context) {
    struct job job;
    job_init(&job, NULL);
    (void)job_try(&job, step, context);
    job_finish(&job);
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
    try_reading(scan_words, &(struct scan){traits, stages_only});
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

struct capability_search {
    const struct shader_traits *traits;
    uint32_t capability;
    bool found;
};

static void search_capabilities(struct job *job, void *context) {
    struct capability_search *search = context;
    struct spv_module module = spv_open(job, search->traits->code, search->traits->size);
    for (uint32_t offset = SPV_HEADER_WORDS, length;
         (length = length_at(&module, offset)) > CAPABILITY_KIND &&
         (module.words[offset] & SPV_OPCODE_MASK) == SpvOpCapability;
         offset += length)
        search->found |= module.words[offset + CAPABILITY_KIND] == search->capability;
}

bool shader_declares(const struct shader_traits *traits, uint32_t capability) {
    struct capability_search search = {traits, capability, false};
    try_reading(search_capabilities, &search);
    return search.found;
}

/* ---- Names ---- */

struct name_search {
    const struct shader_traits *traits;
    uint32_t opcode;
    bool (*matches)(const char *text, const char *glob);
    const char *glob;
    struct name_count count;
};

static void count_names(struct job *job, void *context) {
    struct name_search *search = context;
    struct spv_module module = spv_open(job, search->traits->code, search->traits->size);
    for (uint32_t offset = SPV_HEADER_WORDS, length; (length = length_at(&module, offset));
         offset += length) {
        const uint32_t *words = module.words + offset;
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        if (opcode == SpvOpName || opcode == SpvOpDecorate || opcode == SpvOpFunction)
            return; /* both kinds come before any of these */
        if (opcode != search->opcode)
            continue;
        const char *name = name_at(words, length, opcode == SpvOpString ? STRING_TEXT : ENTRY_POINT_NAME);
        if (name && search->matches(name, search->glob))
            search->count.matching++;
        else
            search->count.others++;
    }
}

struct name_count shader_count_names(const struct shader_traits *traits, uint32_t opcode,
                                     bool (*matches)(const char *text, const char *glob), const char *glob) {
    struct name_search search = {traits, opcode, matches, glob, {0}};
    try_reading(count_names, &search);
    return search.count;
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
    try_reading(find_constant, &search);
    return search.found;
}

/* ---- The size of a workgroup ---- */

struct size_search {
    const struct shader_traits *traits;
    const struct rule_use *use;
    struct workgroup_size found;
};

/* 0 for anything but a plain constant or specialization constant. */
static uint32_t constant_value(const struct spv_module *module, uint32_t id, struct spec_values values) {
    for (uint32_t offset = SPV_HEADER_WORDS, length; (length = length_at(module, offset)); offset += length) {
        const uint32_t *words = module->words + offset;
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        if (opcode == SpvOpDecorate && length > DECORATE_VALUE && words[DECORATE_TARGET] == id &&
            words[DECORATE_KIND] == SpvDecorationSpecId)
            for (size_t i = 0; i < values.count; i++)
                if (values.items[i].id == words[DECORATE_VALUE])
                    return (uint32_t)values.items[i].bits;
        if ((opcode == SpvOpConstant || opcode == SpvOpSpecConstant) && length > CONSTANT_VALUE &&
            words[CONSTANT_RESULT] == id)
            return words[CONSTANT_VALUE];
    }
    return 0;
}

/* Whether the instruction is an entry point of this name, in a stage that has workgroups. */
static bool is_entry_point(const uint32_t *words, uint32_t length, const char *wanted) {
    const uint32_t stages = stage_bit(SpvExecutionModelGLCompute) | stage_bit(SpvExecutionModelTaskEXT) |
                            stage_bit(SpvExecutionModelMeshEXT);
    const char *name = name_at(words, length, ENTRY_POINT_NAME);
    return name && strcmp(name, wanted) == 0 && stage_bit(words[ENTRY_POINT_MODEL]) & stages;
}

/* The built-in constant comes after the execution modes, and overrules them. */
static void find_workgroup_size(struct job *job, void *context) {
    struct size_search *search = context;
    struct spv_module module = spv_open(job, search->traits->code, search->traits->size);
    uint32_t function = 0, built_in = 0;
    const uint32_t *sizes = NULL;
    bool are_ids = false;
    for (uint32_t offset = SPV_HEADER_WORDS, length; (length = length_at(&module, offset));
         offset += length) {
        const uint32_t *words = module.words + offset;
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        if (opcode == SpvOpEntryPoint && is_entry_point(words, length, search->use->entry_point)) {
            function = words[ENTRY_POINT_FUNCTION];
        } else if ((opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId) &&
                   length == MODE_ARGUMENTS + WORKGROUP_DIMENSIONS && words[MODE_FUNCTION] == function &&
                   (words[MODE_KIND] == SpvExecutionModeLocalSize ||
                    words[MODE_KIND] == SpvExecutionModeLocalSizeId)) {
            sizes = words + MODE_ARGUMENTS;
            are_ids = words[MODE_KIND] == SpvExecutionModeLocalSizeId;
        } else if (opcode == SpvOpDecorate && length > DECORATE_VALUE &&
                   words[DECORATE_KIND] == SpvDecorationBuiltIn &&
                   words[DECORATE_VALUE] == SpvBuiltInWorkgroupSize) {
            built_in = words[DECORATE_TARGET];
            sizes = NULL;
        } else if ((opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite) &&
                   length == CONSTANT_VALUE + WORKGROUP_DIMENSIONS && words[CONSTANT_RESULT] == built_in) {
            sizes = words + CONSTANT_VALUE;
            are_ids = true;
        }
    }
    for (uint32_t i = 0; sizes && i < WORKGROUP_DIMENSIONS; i++)
        search->found.sizes[i] = are_ids ? constant_value(&module, sizes[i], search->use->values) : sizes[i];
}

struct workgroup_size shader_workgroup_size(const struct shader_traits *traits, const struct rule_use *use) {
    struct size_search search = {.traits = traits, .use = use};
    try_reading(find_workgroup_size, &search);
    return search.found;
}
