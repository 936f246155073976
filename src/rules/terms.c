/* Reads the items of conditions: drivers, versions, devices, hashes, stages and opcodes. */
#include "base/spelling.h"
#include "os/strings.h"
#include "rules/rule.h"
#include "rules/spec_values.h"
#include "spv/grammar.h"

static const struct stage {
    const char *name, *suffix; /* Vulkan's name, and glslang's */
    uint32_t model;
} stages[] = {
    {"vertex", "vert", SpvExecutionModelVertex},
    {"tessellation_control", "tesc", SpvExecutionModelTessellationControl},
    {"tessellation_evaluation", "tese", SpvExecutionModelTessellationEvaluation},
    {"geometry", "geom", SpvExecutionModelGeometry},
    {"fragment", "frag", SpvExecutionModelFragment},
    {"compute", "comp", SpvExecutionModelGLCompute},
    {"task", "task", SpvExecutionModelTaskEXT},
    {"mesh", "mesh", SpvExecutionModelMeshEXT},
    {"raygen", "rgen", SpvExecutionModelRayGenerationKHR},
    {"any_hit", "rahit", SpvExecutionModelAnyHitKHR},
    {"closest_hit", "rchit", SpvExecutionModelClosestHitKHR},
    {"miss", "rmiss", SpvExecutionModelMissKHR},
    {"intersection", "rint", SpvExecutionModelIntersectionKHR},
    {"callable", "rcall", SpvExecutionModelCallableKHR},
};

_Static_assert(COUNT_OF(stages) <= 16, "sets of stages are held in 16 bits");

uint32_t stage_bit(uint32_t execution_model) {
    if (execution_model == SpvExecutionModelTaskNV)
        execution_model = SpvExecutionModelTaskEXT;
    if (execution_model == SpvExecutionModelMeshNV)
        execution_model = SpvExecutionModelMeshEXT;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (stages[i].model == execution_model)
            return 1U << i;
    return 0;
}

const char *stage_name(uint32_t execution_model) {
    uint32_t bit = stage_bit(execution_model);
    return bit ? stages[__builtin_ctz(bit)].name : "unknown";
}

bool name_matches(const char *text, const char *name) {
    for (; *text && *name; text++, name++) {
        bool alike = *name == '_' ? strchr("_- ", *text) != NULL : (*text | ' ') == (*name | ' ');
        if (!alike || *text < ' ')
            return false;
    }
    return *text == *name;
}

static const char *without_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return spelling_matches(text, string_length_up_to(text, length), prefix) ? text + length : text;
}

static int digit_value(char c) {
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | ' ') >= 'a' && (c | ' ') <= 'f' ? (c | ' ') - 'a' + 10 : -1;
}

/* Steps over a number. Returns false if there is none, or it does not fit. */
static bool take_number(const char **text, int base, uint32_t *number) {
    const char *start = *text = base == 16 ? without_prefix(*text, "0x") : *text;
    uint64_t value = 0;
    for (int digit; (digit = digit_value(**text)) >= 0 && digit < base && value <= UINT32_MAX; ++*text)
        value = value * (unsigned)base + (unsigned)digit;
    *number = (uint32_t)value;
    return *text > start && value <= UINT32_MAX;
}

static bool take_character(const char **text, char wanted) {
    const char *next = *text + strspn(*text, " ");
    if (*next != wanted)
        return false;
    *text = next + 1 + strspn(next + 1, " ");
    return true;
}

static union term parse_driver(struct job *job, const char *text) {
    union term term;
    const char *end = text;
    if (take_number(&end, 10, &term.number) && !*end)
        return term;
    const char *name = without_prefix(text, "VK_DRIVER_ID_");
    size_t length = strlen(name);
    for (term.number = 0; term.number < driver_name_count; term.number++)
        if (name_matches(name, driver_names[term.number]))
            return term;

    /* People leave out words, as in "nvidia" or "radv", more often than they mistype letters. */
    struct spelling_guess guess = {.word = name, .length = length};
    for (uint32_t i = 1; i < driver_name_count && !guess.nearest; i++)
        if (string_contains_in_any_case(driver_names[i], name_matches(name, "lavapipe") ? "llvmpipe" : name))
            guess.nearest = driver_names[i];
    for (uint32_t i = 1; i < driver_name_count; i++)
        spelling_consider(&guess, driver_names[i]);
    job_fail(job, VKHONE_BAD_OPTIONS, "unknown driver '%.80s' (the nearest is '%s')", text, guess.nearest);
}

static union term parse_comparison(struct job *job, const char *text) {
    static const struct sign {
        const char *text;
        unsigned orderings;
    } signs[] = {
        {">=", ORDER_GREATER | ORDER_EQUAL},
        {"<=", ORDER_LESS | ORDER_EQUAL},
        {"!=", ORDER_LESS | ORDER_GREATER},
        {"==", ORDER_EQUAL},
        {">", ORDER_GREATER},
        {"<", ORDER_LESS},
        {"=", ORDER_EQUAL},
        {"", ORDER_EQUAL},
    };
    const struct sign *sign = signs;
    while (strncmp(text, sign->text, strlen(sign->text)) != 0)
        sign++;
    const char *next = text + strlen(sign->text);
    next += strspn(next, " ");

    union term term = {.comparison.orderings = sign->orderings};
    struct driver_version *version = &term.comparison.version;
    while (version->count < VERSION_PARTS && take_number(&next, 10, &version->parts[version->count++])) {
        if (!*next || strcmp(next, ".*") == 0)
            return term;
        if (*next++ != '.')
            break;
    }
    job_fail(job, VKHONE_BAD_OPTIONS, "'%.80s' is not a version; write one like 535.104, or >=535, <552",
             text);
}

static union term parse_device(struct job *job, const char *text) {
    union term term = {.device.any_id = true};
    const char *next = text;
    bool valid = take_number(&next, 16, &term.device.vendor);
    if (valid && take_character(&next, ':') && !take_character(&next, '*')) {
        term.device.any_id = false;
        valid = take_number(&next, 16, &term.device.id);
    }
    if (!valid || *next)
        job_fail(
            job, VKHONE_BAD_OPTIONS,
            "'%.80s' is not a device; write hexadecimal ids like 10de:2684 or 10de:*, or use device_name",
            text);
    return term;
}

static union term parse_prefix(struct job *job, const char *text) {
    const uint32_t half = HASH_DIGITS / 2;
    union term term = {.prefix.digits = 0};
    const char *next = without_prefix(text, "0x");
    for (; digit_value(*next) >= 0 && term.prefix.digits < HASH_DIGITS; next++) {
        uint32_t place = term.prefix.digits++;
        uint64_t *word = place < half ? &term.prefix.bits.high : &term.prefix.bits.low;
        *word |= (uint64_t)digit_value(*next) << 4 * (half - 1 - place % half);
    }
    if (*next || term.prefix.digits == 0)
        job_fail(job, VKHONE_BAD_OPTIONS, "'%.80s' is not a hash; write up to %d hexadecimal digits", text,
                 HASH_DIGITS);
    return term;
}

static union term parse_stage(struct job *job, const char *text) {
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (name_matches(text, stages[i].name) || name_matches(text, stages[i].suffix))
            return (union term){.number = 1U << i};
    struct spelling_guess guess = {.word = text, .length = strlen(text)};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        spelling_consider(&guess, stages[i].name);
    job_fail(job, VKHONE_BAD_OPTIONS, "unknown stage '%.80s' (the nearest is '%s')", text, guess.nearest);
}

static const char *use_name(const struct spv_kind_info *functions, uint32_t use) {
    if (use < USE_FIRST_FUNCTION)
        return spv_opcode(use) ? spv_opcode(use)->name : NULL;
    const struct spv_enumerant *function = spv_enumerant(functions, use - USE_FIRST_FUNCTION);
    return function ? function->name : NULL;
}

static uint32_t use_named(const struct spv_kind_info *functions, const char *text, size_t length) {
    bool is_opcode = without_prefix(text, "Op") != text;
    for (uint32_t use = is_opcode ? 0 : USE_FIRST_FUNCTION; use < USE_LIMIT; use++) {
        const char *name = use_name(functions, use);
        if (name && spelling_matches(text, length, name))
            return use;
    }
    for (unsigned i = 0; i < spv_opcode_alias_count; i++)
        if (spelling_matches(text, length, spv_opcode_aliases[i].name))
            return spv_opcode_aliases[i].opcode;
    return USE_LIMIT;
}

static union term parse_use(struct job *job, const char *text) {
    const struct spv_kind_info *functions = spv_instruction_set("GLSL.std.450");
    const size_t suffix_length = strlen("KHR");
    size_t length = strlen(text);
    uint32_t use = use_named(functions, text, length);
    /* An opcode loses its extension's suffix when it joins the core, but tools still print both. */
    const char *suffix = length > suffix_length ? text + length - suffix_length : "";
    if (use == USE_LIMIT && (name_matches(suffix, "KHR") || name_matches(suffix, "EXT")))
        use = use_named(functions, text, length - suffix_length);
    if (use < USE_LIMIT)
        return (union term){.number = use};

    struct spelling_guess guess = {.word = text, .length = length};
    for (use = 0; use < USE_LIMIT; use++)
        if (use_name(functions, use))
            spelling_consider(&guess, use_name(functions, use));
    job_fail(job, VKHONE_BAD_OPTIONS, "unknown opcode '%.80s' (the nearest is '%s')", text, guess.nearest);
}

static union term (*const parsers[RULE_KEY_COUNT])(struct job *, const char *) = {
    [RULE_DRIVER] = parse_driver,  [RULE_DRIVER_VERSION] = parse_comparison,
    [RULE_DEVICE] = parse_device,  [RULE_SHADER] = parse_prefix,
    [RULE_STAGE] = parse_stage,    [RULE_USES] = parse_use,
    [RULE_SPEC] = spec_term_parse,
};

bool key_has_terms(enum rule_key key) {
    return parsers[key] != NULL;
}

union term term_parse(struct job *job, enum rule_key key, const char *text) {
    return parsers[key](job, text);
}
