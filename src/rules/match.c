/*
 * Decides which rules hold. Conditions on the device and the program are settled once for each device.
 * Of the rules that remain, those that name shaders are found by binary search, and the others by a
 * sweep over the distinct conditions that they have. A shader pays in full only for the rules that could be
 * its own.
 */
#include "host/job_text.h"
#include "host/report.h"
#include "os/self.h"
#include "os/strings.h"
#include "rules/rule.h"
#include "rules/rules.h"
#include "rules/spec_values.h"

#include <stdatomic.h>
#include <stdlib.h>

struct rule_state {
    atomic_uint shader_count;
    atomic_uint blocked_at; /* the furthest key that has stopped the rule */
};

struct named_shader {
    struct hash prefix;
    uint32_t digits;
    uint32_t rule;
};

/* A rule that names no shader has one of these for each item of its `uses`. */
struct trigger {
    uint32_t rule;
    uint32_t next_unlike; /* the index of the first trigger after it with other stages or another use */
    uint16_t stages;      /* 0 for any */
    uint16_t use;         /* USE_LIMIT for any */
};

struct device_rules {
    struct job job;
    const struct rule_set *set;
    const char *facts[RULE_SHADER]; /* by key, as rules write them */
    struct rule_state *states;
    uint64_t enabled_passes;
    struct hash fingerprint;
    VECTOR(struct trigger) triggers; /* sorted */
    atomic_bool met_shader;
    atomic_uint met_stages;
    VECTOR(struct named_shader) named; /* sorted */
    uint64_t prefix_lengths;           /* bit n is set if a prefix has n digits */
};

/* ---- For each device ---- */

struct narrowing {
    struct device_rules *device;
    const struct rule_facts *facts;
    const char *program_path;
};

/* Only the parts that the term spells out are compared: 535.104 equals 535. */
static enum ordering compare_versions(struct driver_version actual, struct driver_version wanted) {
    for (uint32_t i = 0; i < wanted.count; i++)
        if (actual.parts[i] != wanted.parts[i])
            return actual.parts[i] < wanted.parts[i] ? ORDER_LESS : ORDER_GREATER;
    return ORDER_EQUAL;
}

/* Every bound must hold, and one of the exact versions if there are any. */
static bool version_fits(const struct clause *clause, struct driver_version version) {
    bool has_exact = false, is_exact = false;
    for (const union term *term = clause->terms; term < clause->terms + clause->term_count; term++) {
        bool holds = term->comparison.orderings & compare_versions(version, term->comparison.version);
        if (term->comparison.orderings == ORDER_EQUAL) {
            has_exact = true;
            is_exact |= holds;
        } else if (!holds) {
            return false;
        }
    }
    return is_exact || !has_exact;
}

static bool is_listed(enum rule_key key, const struct clause *clause, const struct rule_facts *facts) {
    for (const union term *term = clause->terms; term < clause->terms + clause->term_count; term++) {
        if (key == RULE_DRIVER ? term->number == facts->driver_id
                               : term->device.vendor == facts->vendor_id &&
                                     (term->device.any_id || term->device.id == facts->device_id))
            return true;
    }
    return false;
}

static bool holds_on_device(const struct narrowing *narrowing, enum rule_key key,
                            const struct clause *clause) {
    if (key == RULE_DRIVER_VERSION)
        return version_fits(clause, driver_version_of(narrowing->facts));
    if (key == RULE_DRIVER || key == RULE_DEVICE)
        return is_listed(key, clause, narrowing->facts);
    /* A program started through a link has two names. Only a pattern with a folder sees its folder. */
    if (key == RULE_EXECUTABLE && narrowing->program_path) {
        const char *name = fact_executable(&(struct rule_facts){.executable = narrowing->program_path});
        if (string_matches_glob(strchr(clause->text, '/') ? narrowing->program_path : name, clause->text))
            return true;
    }
    return string_matches_glob(narrowing->device->facts[key], clause->text);
}

static void describe_facts(struct job *job, struct narrowing *narrowing) {
    const struct rule_facts *facts = narrowing->facts;
    struct fact_text driver = fact_driver(facts), version = fact_driver_version(facts),
                     ids = fact_device(facts);
    const char *texts[RULE_SHADER] = {
        [RULE_DRIVER] = driver.text,
        [RULE_DRIVER_VERSION] = version.text,
        [RULE_DRIVER_INFO] = facts->driver_info,
        [RULE_DEVICE] = ids.text,
        [RULE_DEVICE_NAME] = facts->device_name,
        [RULE_APPLICATION] = facts->application,
        [RULE_ENGINE] = facts->engine,
        [RULE_EXECUTABLE] = fact_executable(facts),
    };
    for (enum rule_key key = 0; key < RULE_SHADER; key++)
        narrowing->device->facts[key] = job_string(job, texts[key] ? texts[key] : "");
    char *own_path = facts->executable ? NULL : self_path();
    narrowing->program_path = own_path ? job_adopt_string(job, own_path) : facts->executable;
}

static int compare_named(const void *left, const void *right) {
    const struct named_shader *a = left, *b = right;
    if (a->digits != b->digits)
        return a->digits < b->digits ? -1 : 1;
    if (a->prefix.high != b->prefix.high)
        return a->prefix.high < b->prefix.high ? -1 : 1;
    return (a->prefix.low > b->prefix.low) - (a->prefix.low < b->prefix.low);
}

static uint32_t stages_of(const struct rule *rule) {
    const struct clause *clause = rule->clauses[RULE_STAGE];
    uint32_t stages = 0;
    for (uint32_t i = 0; clause && i < clause->term_count; i++)
        stages |= clause->terms[i].number;
    return stages;
}

static void keep_rule(struct job *job, struct device_rules *device, uint32_t index) {
    const struct rule *rule = &device->set->rules.items[index];
    const struct clause *shaders = rule->clauses[RULE_SHADER];
    device->enabled_passes |= rule->enabled_passes;
    device->fingerprint = hash_extend(device->fingerprint, &rule->fingerprint, sizeof rule->fingerprint);
    const struct clause *uses = rule->clauses[RULE_USES];
    for (uint32_t i = 0; !shaders && i < (uses ? uses->term_count : 1); i++) {
        struct trigger trigger = {
            .rule = index, .stages = stages_of(rule), .use = uses ? uses->terms[i].number : USE_LIMIT};
        VECTOR_PUSH(job, device->triggers, trigger);
    }
    for (uint32_t i = 0; shaders && i < shaders->term_count; i++) {
        struct named_shader named = {shaders->terms[i].prefix.bits, shaders->terms[i].prefix.digits, index};
        VECTOR_PUSH(job, device->named, named);
        device->prefix_lengths |= UINT64_C(1) << named.digits;
    }
}

static int compare_triggers(const void *left, const void *right) {
    const struct trigger *a = left, *b = right;
    return a->use != b->use ? a->use - b->use : a->stages - b->stages;
}

static void group_triggers(struct trigger *triggers, uint32_t count) {
    if (count)
        qsort(triggers, count, sizeof *triggers, compare_triggers);
    for (uint32_t i = count; i-- > 0;) {
        bool is_last = i + 1 == count || compare_triggers(&triggers[i], &triggers[i + 1]) != 0;
        triggers[i].next_unlike = is_last ? i + 1 : triggers[i + 1].next_unlike;
    }
}

static void narrow(struct job *job, void *context) {
    struct narrowing *narrowing = context;
    struct device_rules *device = narrowing->device;
    describe_facts(job, narrowing);
    device->states = JOB_NEW(job, struct rule_state, device->set->rules.count);
    for (uint32_t i = 0; i < device->set->rules.count; i++) {
        const struct clause *const *clauses = device->set->rules.items[i].clauses;
        enum rule_key key = 0;
        while (key < RULE_SHADER && (!clauses[key] || holds_on_device(narrowing, key, clauses[key])))
            key++;
        atomic_init(&device->states[i].blocked_at, key);
        if (key == RULE_SHADER)
            keep_rule(job, device, i);
    }
    if (device->named.count)
        qsort(device->named.items, device->named.count, sizeof *device->named.items, compare_named);
    group_triggers(device->triggers.items, device->triggers.count);
}

struct device_rules *device_rules_create(const struct rules *rules, const struct rule_facts *facts) {
    struct device_rules *device = rules ? calloc(1, sizeof *device) : NULL;
    if (!device)
        return NULL;
    job_init(&device->job, NULL);
    device->set = &rules->set;
    if (job_try(&device->job, narrow, &(struct narrowing){.device = device, .facts = facts}))
        return device;
    device_rules_free(device);
    return NULL;
}

void device_rules_free(struct device_rules *device) {
    if (device)
        job_finish(&device->job);
    free(device);
}

struct hash device_rules_fingerprint(const struct device_rules *device) {
    return device ? device->fingerprint : (struct hash){0};
}

bool device_rules_may_enable(const struct device_rules *device, enum pass pass) {
    return device && device->enabled_passes >> pass & 1;
}

/* ---- For each shader ---- */

struct matching {
    struct device_rules *device;
    struct shader_traits traits;
    const struct spec_values *values; /* NULL until a pipeline gives them */
    bool depends_on_values;
    uint32_t *fired;
    size_t fired_count, capacity;
    bool out_of_memory;
};

static bool holds_on_shader(struct matching *matching, enum rule_key key, const struct clause *clause) {
    struct shader_traits *traits = &matching->traits;
    if (key == RULE_SPEC) {
        bool holds = matching->values && spec_clause_holds(clause, traits, *matching->values);
        matching->depends_on_values |= holds || !matching->values;
        return holds;
    }
    for (const union term *term = clause->terms; term < clause->terms + clause->term_count; term++)
        if (key == RULE_STAGE ? shader_stages(traits) & term->number : shader_uses(traits, term->number))
            return true;
    return false;
}

static void note_blocked(struct rule_state *state, unsigned key) {
    unsigned known = atomic_load_explicit(&state->blocked_at, memory_order_relaxed);
    while (known < key && !atomic_compare_exchange_weak(&state->blocked_at, &known, key))
        continue;
}

static void try_rule(struct matching *matching, uint32_t index) {
    const struct clause *const *clauses = matching->device->set->rules.items[index].clauses;
    for (enum rule_key key = RULE_STAGE; key < RULE_PASSES; key++) {
        if (clauses[key] && !holds_on_shader(matching, key, clauses[key])) {
            note_blocked(&matching->device->states[index], key);
            return;
        }
    }
    if (matching->fired_count == matching->capacity) {
        size_t capacity = 2 * matching->capacity + 4;
        uint32_t *grown = realloc(matching->fired, capacity * sizeof *grown);
        if (!grown) {
            matching->out_of_memory = true;
            return;
        }
        matching->fired = grown;
        matching->capacity = capacity;
    }
    matching->fired[matching->fired_count++] = index;
}

static void try_triggers(struct matching *matching) {
    struct device_rules *device = matching->device;
    uint32_t stages = shader_stages(&matching->traits);
    device->met_shader = true;
    device->met_stages |= stages;
    for (uint32_t i = 0; i < device->triggers.count;) {
        struct trigger trigger = device->triggers.items[i];
        bool holds = (!trigger.stages || trigger.stages & stages) &&
                     (trigger.use == USE_LIMIT || shader_uses(&matching->traits, trigger.use));
        if (holds)
            try_rule(matching, trigger.rule);
        i = holds ? i + 1 : trigger.next_unlike;
    }
}

static uint64_t leading_digits(uint64_t word, int digits) {
    if (digits <= 0)
        return 0;
    return digits >= HASH_DIGITS / 2 ? word : word & ~(UINT64_MAX >> 4 * digits);
}

static void try_rules_naming(struct matching *matching, struct hash hash, int digits) {
    const struct named_shader wanted = {
        .prefix = {leading_digits(hash.high, digits), leading_digits(hash.low, digits - HASH_DIGITS / 2)},
        .digits = (uint32_t)digits};
    const struct named_shader *named = matching->device->named.items;
    uint32_t count = matching->device->named.count, first = 0;
    for (uint32_t end = count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (compare_named(&named[middle], &wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < count && compare_named(&named[first], &wanted) == 0; first++)
        try_rule(matching, named[first].rule);
}

static int compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool apply_actions(struct matching *matching, const char *passes, struct rule_decision *decision) {
    decision->names = calloc(matching->fired_count, sizeof *decision->names);
    if (!decision->names)
        return false;
    qsort(matching->fired, matching->fired_count, sizeof *matching->fired, compare_indices);
    struct buffer list = {0}, variants = {0};
    for (size_t i = 0; i < matching->fired_count; i++) {
        if (i > 0 && matching->fired[i] == matching->fired[i - 1])
            continue; /* found by two of its prefixes or uses */
        const struct rule *rule = &matching->device->set->rules.items[matching->fired[i]];
        const struct clause *replace = rule->clauses[RULE_REPLACE];
        if (!matching->values || rule->clauses[RULE_SPEC])
            matching->device->states[matching->fired[i]].shader_count++;
        decision->names[decision->name_count++] = rule->name;
        decision->enabled_passes |= rule->enabled_passes;
        if (rule->clauses[RULE_PASSES])
            buffer_printf(&list, "%s,%s", list.length ? "" : passes, rule->clauses[RULE_PASSES]->text);
        if (rule->clauses[RULE_FREEZE]) {
            buffer_printf(&list, "%s,freeze", list.length ? "" : passes);
            buffer_printf(&variants, "%s%s", variants.length ? "|" : "", rule->clauses[RULE_FREEZE]->text);
        }
        if (replace)
            decision->replacement = *replace->text ? replace->text : NULL;
    }
    decision->passes = list.text;
    decision->freeze = variants.text;
    return !list.failed && !variants.failed;
}

static bool decide(struct matching matching, const char *passes, struct hash hash,
                   struct rule_decision *decision) {
    const struct device_rules *device = matching.device;
    *decision = (struct rule_decision){0};
    if (!device)
        return true;
    if (device->triggers.count)
        try_triggers(&matching);
    for (uint64_t lengths = device->prefix_lengths; lengths; lengths &= lengths - 1)
        try_rules_naming(&matching, hash, __builtin_ctzll(lengths));

    decision->depends_on_values = matching.depends_on_values;
    bool decided = !matching.out_of_memory &&
                   (!matching.fired || apply_actions(&matching, passes ? passes : "default", decision));
    if (!decided)
        rule_decision_free(decision);
    free(matching.fired);
    return decided;
}

bool device_rules_decide(struct device_rules *device, const char *passes, struct hash hash, const void *code,
                         size_t size, struct rule_decision *decision) {
    return decide((struct matching){.device = device, .traits = {.code = code, .size = size}}, passes, hash,
                  decision);
}

bool device_rules_decide_for_values(struct device_rules *device, const char *passes, struct hash hash,
                                    const void *code, size_t size, struct spec_values values,
                                    struct rule_decision *decision) {
    return decide(
        (struct matching){.device = device, .traits = {.code = code, .size = size}, .values = &values},
        passes, hash, decision);
}

void rule_decision_free(struct rule_decision *decision) {
    free(decision->freeze);
    free(decision->passes);
    free(decision->names);
    *decision = (struct rule_decision){0};
}

/* ---- The report ---- */

/* The condition that stopped a rule which never fired. */
static enum rule_key obstacle_of(const struct device_rules *device, uint32_t index) {
    const struct rule *rule = &device->set->rules.items[index];
    enum rule_key key = device->states[index].blocked_at;
    if (key != RULE_SHADER || rule->clauses[RULE_SHADER] || !device->met_shader)
        return key;
    return rule->clauses[RULE_STAGE] && !(stages_of(rule) & device->met_stages) ? RULE_STAGE : RULE_USES;
}

static struct buffer record_about(const char *event, const struct rule *rule) {
    struct buffer record = record_begin(event);
    record_string(&record, "name", rule->name);
    record_string(&record, "file", rule->file);
    record_number(&record, "line", rule->line);
    return record;
}

static struct buffer waiting_record(const struct rule *rule) {
    struct buffer record = record_about("rule_waiting", rule);
    for (enum rule_key key = RULE_SHADER; key < RULE_PASSES; key++)
        if (rule->clauses[key])
            record_string(&record, rule_keys[key], rule->clauses[key]->text);
    record_end(&record);
    return record;
}

static struct buffer outcome_record(const struct device_rules *device, uint32_t index) {
    const struct rule *rule = &device->set->rules.items[index];
    unsigned shader_count = device->states[index].shader_count;
    struct buffer record = record_about("rule", rule);
    record_number(&record, "shaders", shader_count);
    if (shader_count == 0) {
        enum rule_key key = obstacle_of(device, index);
        record_string(&record, "unmatched", rule_keys[key]);
        if (rule->clauses[key]) /* a rule for any shader is stopped here only if there was none */
            record_string(&record, "wanted", rule->clauses[key]->text);
        if (key < RULE_SHADER)
            record_string(&record, "found", device->facts[key]);
    }
    record_end(&record);
    return record;
}

struct buffer device_rules_report(const struct device_rules *device, enum rules_moment moment) {
    struct buffer report = {0};
    for (uint32_t i = 0; device && i < device->set->rules.count; i++) {
        bool waits = device->states[i].blocked_at >= RULE_SHADER;
        if (moment == RULES_AT_END && !waits)
            continue;
        struct buffer record = moment == RULES_AT_START && waits
                                   ? waiting_record(&device->set->rules.items[i])
                                   : outcome_record(device, i);
        if (!record.failed)
            buffer_append(&report, record.text, record.length);
        buffer_free(&record);
    }
    return report;
}
