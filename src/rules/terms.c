/* Reads the items of clauses: drivers, versions, devices, hashes, stages, opcodes, sizes and choices. */
#include "base/spelling.h"
#include "os/strings.h"
#include "rules/rule.h"
#include "rules/spec_values.h"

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

static bool find_driver(struct job *job, struct rule_set *set, const char *text, uint32_t *driver) {
    (void)job, (void)set;
    const char *end = text;
    if (take_number(&end, 10, driver) && !*end)
        return true;
    const char *name = without_prefix(text, "VK_DRIVER_ID_");
    for (*driver = 0; *driver < driver_name_count; ++*driver)
        if (name_matches(name, driver_names[*driver]))
            return true;
    return false;
}

/* People leave out words, as in "nvidia" or "radv", more often than they mistype letters. */
static const char *nearest_driver(const char *text) {
    const char *name = without_prefix(text, "VK_DRIVER_ID_");
    for (uint32_t i = 1; i < driver_name_count; i++)
        if (string_contains_in_any_case(driver_names[i], name_matches(name, "lavapipe") ? "llvmpipe" : name))
            return driver_names[i];
    struct spelling_guess guess = {.word = name, .length = strlen(name)};
    for (uint32_t i = 1; i < driver_name_count; i++)
        spelling_consider(&guess, driver_names[i]);
    return guess.nearest;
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

static bool find_stage(struct job *job, struct rule_set *set, const char *text, uint32_t *bit) {
    (void)job, (void)set;
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        *bit = 1U << i;
        if (name_matches(text, stages[i].name) || name_matches(text, stages[i].suffix))
            return true;
    }
    return false;
}

static const char *nearest_stage(const char *text) {
    struct spelling_guess guess = {.word = text, .length = strlen(text)};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        spelling_consider(&guess, stages[i].name);
    return guess.nearest;
}

static union term parse_subgroup_size(struct job *job, const char *text) {
    const uint32_t largest = 128; /* a ballot has that many bits */
    union term term = {.number = 0};
    const char *end = text;
    if (name_matches(text, "none") || (take_number(&end, 10, &term.number) && !*end &&
                                       term.number <= largest && __builtin_popcount(term.number) == 1))
        return term;
    job_fail(job, VKHONE_BAD_OPTIONS,
             "'%.80s' is not a subgroup size; write a power of two up to %u, or none", text, largest);
}

static union term parse_choice(struct job *job, const char *text) {
    static const char *const words[][2] = {{"no", "yes"}, {"false", "true"}, {"off", "on"}, {"0", "1"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        for (uint32_t choice = 0; choice < COUNT_OF(words[i]); choice++)
            if (name_matches(text, words[i][choice]))
                return (union term){.number = choice};
    job_fail(job, VKHONE_BAD_OPTIONS, "'%.80s' is neither yes nor no", text);
}

/* A key's items are either parsed, or are names that stand for numbers. */
static const struct term_kind {
    union term (*parse)(struct job *job, const char *text);
    const char *noun;
    bool (*find)(struct job *job, struct rule_set *set, const char *text, uint32_t *number);
    const char *(*nearest)(const char *text);
} kinds[RULE_KEY_COUNT] = {
    [RULE_DRIVER] = {NULL, "driver", find_driver, nearest_driver},
    [RULE_DRIVER_VERSION] = {.parse = parse_comparison},
    [RULE_DEVICE] = {.parse = parse_device},
    [RULE_APPLICATION_VERSION] = {.parse = parse_comparison},
    [RULE_ENGINE_VERSION] = {.parse = parse_comparison},
    [RULE_SHADER] = {.parse = parse_prefix},
    [RULE_STAGE] = {NULL, "stage", find_stage, nearest_stage},
    [RULE_USES] = {NULL, "opcode", use_find, use_nearest},
    [RULE_SPEC] = {.parse = spec_term_parse},
    [RULE_SUBGROUP_SIZE] = {.parse = parse_subgroup_size},
    [RULE_SET_SPEC] = {.parse = spec_term_parse},
    [RULE_HIDE] = {.parse = parse_choice},
};

bool key_has_terms(enum rule_key key) {
    return kinds[key].parse || kinds[key].find;
}

union term term_parse(struct job *job, struct rule_set *set, enum rule_key key, const char *text) {
    const struct term_kind *kind = &kinds[key];
    if (kind->parse)
        return kind->parse(job, text);
    union term term = {0};
    if (kind->find(job, set, text, &term.number))
        return term;
    rule_set_fail_briefly(job, set);
    job_fail(job, VKHONE_BAD_OPTIONS, "unknown %s '%.80s' (the nearest is '%s')", kind->noun, text,
             kind->nearest(text));
}
