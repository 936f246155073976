/*
 * Decides which rules hold. Conditions on the device and the program are settled once for each device.
 * Of the rules that remain, those that name shaders are found by binary search, and the others by a
 * sweep over the distinct conditions that they have. A shader pays in full only for the rules that could be
 * its own.
 */
#include "host/report.h"
#include "rules/conditions.h"

#include <stdatomic.h>
#include <stdlib.h>

struct rule_state {
    atomic_uint shader_count;
    atomic_bool has_waited;                  /* for a use of a module that met its conditions */
    _Atomic(const struct clause *) obstacle; /* the furthest condition that has stopped the rule, or NULL */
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
    struct circumstances here;
    struct rule_state *states;
    uint64_t enabled_passes;
    bool sets_subgroup_size;
    VECTOR(vkhone_substitute) substitutes;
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
};

/* The first condition that fails, among those from `first_key` on that do not depend on the shader. */
static const struct clause *obstacle_here(const struct rule *rule, enum rule_key first_key,
                                          const struct circumstances *here) {
    for (uint32_t i = 0; i < rule->conditions.count; i++) {
        const struct clause *condition = rule->conditions.items[i];
        if (condition->key >= first_key && condition->key < RULE_SHADER &&
            !condition_holds_here(condition, here))
            return condition;
    }
    return NULL;
}

/* The value of an action that takes one number, or 0. */
static uint32_t number_of(const struct rule *rule, enum rule_key key) {
    return rule->clauses[key] ? rule->clauses[key]->terms[0].number : 0;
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
    device->sets_subgroup_size |= number_of(rule, RULE_SUBGROUP_SIZE) != 0;
    const struct clause *substitutes = rule->clauses[RULE_SUBSTITUTE];
    for (uint32_t i = 0; substitutes && i < substitutes->term_count; i++)
        VECTOR_PUSH(job, device->substitutes, substitutes->terms[i].substitute);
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
    device->here = circumstances_of(job, narrowing->facts);
    device->states = JOB_NEW(job, struct rule_state, device->set->rules.count);
    for (uint32_t i = 0; i < device->set->rules.count; i++) {
        const struct clause *obstacle = obstacle_here(&device->set->rules.items[i], 0, &device->here);
        atomic_init(&device->states[i].obstacle, obstacle);
        if (!obstacle)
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

bool device_rules_may_set_subgroup_size(const struct device_rules *device) {
    return device && device->sets_subgroup_size;
}

bool device_rules_may_substitute(const struct device_rules *device) {
    return device && device->substitutes.count;
}

bool device_rules_may_add_capability(const struct device_rules *device, uint32_t capability) {
    for (uint32_t i = 0; device && i < device->substitutes.count; i++) {
        const vkhone_substitute *module = &device->substitutes.items[i];
        if (shader_declares(&(struct shader_traits){.code = module->code, .size = module->size}, capability))
            return true;
    }
    return false;
}

struct hiding_search {
    const struct rule_set *set;
    const struct rule_facts *facts;
    bool found;
};

static void find_hiding_rule(struct job *job, void *context) {
    struct hiding_search *search = context;
    const struct circumstances here = circumstances_of(job, search->facts);
    for (uint32_t i = 0; i < search->set->rules.count && !search->found; i++) {
        const struct rule *rule = &search->set->rules.items[i];
        search->found = number_of(rule, RULE_HIDE) && !obstacle_here(rule, RULE_APPLICATION, &here);
    }
}

bool rules_may_hide(const struct rules *rules, const struct rule_facts *facts) {
    if (!rules)
        return false;
    struct hiding_search search = {.set = &rules->set, .facts = facts};
    struct job job;
    job_init(&job, NULL);
    (void)job_try(&job, find_hiding_rule, &search);
    job_finish(&job);
    return search.found;
}

/* ---- For each shader ---- */

struct firing {
    uint32_t rule;
    bool counts; /* it was not counted for the module already */
};

struct matching {
    struct device_rules *device;
    struct hash hash;
    struct shader_traits traits;
    const struct rule_use *use; /* NULL until a pipeline gives it */
    bool depends_on_use;
    struct firing *fired;
    size_t fired_count, capacity;
    bool out_of_memory;
};

static void note_obstacle(struct rule_state *state, const struct clause *condition) {
    const struct clause *known = atomic_load_explicit(&state->obstacle, memory_order_relaxed);
    while ((!known || known->key < condition->key) &&
           !atomic_compare_exchange_weak(&state->obstacle, &known, condition))
        continue;
}

static bool acts_on_use(const struct rule *rule) {
    for (enum rule_key key = RULE_SUBGROUP_SIZE; key < RULE_KEY_COUNT; key++)
        if (rule->clauses[key])
            return true;
    return false;
}

/* With a use, VERDICT_AWAITS_USE says that the rule holds for this one. */
static enum verdict judge_rule(struct matching *matching, uint32_t index) {
    const struct rule *rule = &matching->device->set->rules.items[index];
    enum verdict whole = acts_on_use(rule) ? VERDICT_AWAITS_USE : VERDICT_HOLDS;
    for (uint32_t i = 0; i < rule->conditions.count; i++) {
        const struct clause *condition = rule->conditions.items[i];
        if (condition->key < RULE_SHADER || condition == rule->clauses[RULE_SHADER])
            continue; /* these have led to the rule */
        enum verdict verdict = condition_on_module(condition, matching->hash, &matching->traits);
        if (verdict == VERDICT_AWAITS_USE) {
            whole = verdict;
            if (matching->use)
                verdict = condition_holds_on_use(condition, &matching->traits, matching->use) ? VERDICT_HOLDS
                                                                                              : VERDICT_FAILS;
        }
        if (verdict == VERDICT_FAILS) {
            note_obstacle(&matching->device->states[index], condition);
            return verdict;
        }
    }
    return whole;
}

static void try_rule(struct matching *matching, uint32_t index) {
    enum verdict verdict = judge_rule(matching, index);
    bool awaits = verdict == VERDICT_AWAITS_USE;
    matching->depends_on_use |= awaits;
    if (awaits)
        matching->device->states[index].has_waited = true;
    if (verdict == VERDICT_FAILS || (awaits && !matching->use))
        return;
    if (matching->fired_count == matching->capacity) {
        size_t capacity = 2 * matching->capacity + 4;
        struct firing *grown = realloc(matching->fired, capacity * sizeof *grown);
        if (!grown) {
            matching->out_of_memory = true;
            return;
        }
        matching->fired = grown;
        matching->capacity = capacity;
    }
    matching->fired[matching->fired_count++] = (struct firing){index, awaits || !matching->use};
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

static void try_rules_naming(struct matching *matching, uint32_t digits) {
    const struct named_shader wanted = {.prefix = hash_prefix(matching->hash, digits), .digits = digits};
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

static int compare_firings(const void *left, const void *right) {
    const struct firing *a = left, *b = right;
    return (a->rule > b->rule) - (a->rule < b->rule);
}

static void apply_actions_on_use(const struct rule *rule, struct rule_decision *decision) {
    if (rule->clauses[RULE_SUBGROUP_SIZE])
        decision->subgroup_size = number_of(rule, RULE_SUBGROUP_SIZE);
    if (rule->clauses[RULE_SET_SPEC])
        decision->set_spec[decision->set_spec_count++] = rule->clauses[RULE_SET_SPEC];
    if (rule->clauses[RULE_HIDE])
        decision->hides = number_of(rule, RULE_HIDE);
}

/* A clause with no file is `none`, which undoes the earlier ones. */
static bool add_substitutes(const struct clause *clause, struct rule_decision *decision) {
    size_t kept = clause->resets ? 0 : decision->substitute_count;
    vkhone_substitute *all = realloc(decision->substitutes, (kept + clause->term_count + 1) * sizeof *all);
    if (!all)
        return false;
    for (uint32_t i = 0; i < clause->term_count; i++)
        all[kept + i] = clause->terms[i].substitute;
    decision->substitutes = all;
    decision->substitute_count = kept + clause->term_count;
    return true;
}

static bool apply_actions(struct matching *matching, const char *passes, struct rule_decision *decision) {
    decision->names = calloc(matching->fired_count, sizeof *decision->names);
    decision->set_spec = calloc(matching->fired_count, sizeof(const struct clause *));
    if (!decision->names || !decision->set_spec)
        return false;
    qsort(matching->fired, matching->fired_count, sizeof *matching->fired, compare_firings);
    struct buffer list = {0}, variants = {0};
    for (size_t i = 0; i < matching->fired_count; i++) {
        const struct firing firing = matching->fired[i];
        if (i > 0 && firing.rule == matching->fired[i - 1].rule)
            continue; /* found by two of its prefixes or uses */
        const struct rule *rule = &matching->device->set->rules.items[firing.rule];
        const struct clause *replace = rule->clauses[RULE_REPLACE];
        matching->device->states[firing.rule].shader_count += firing.counts;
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
        if (rule->clauses[RULE_SUBSTITUTE] && !add_substitutes(rule->clauses[RULE_SUBSTITUTE], decision))
            list.failed = true;
        apply_actions_on_use(rule, decision);
    }
    decision->passes = list.text;
    decision->freeze = variants.text;
    return !list.failed && !variants.failed;
}

static bool decide(struct matching matching, const char *passes, struct rule_decision *decision) {
    const struct device_rules *device = matching.device;
    *decision = (struct rule_decision){0};
    if (!device)
        return true;
    if (device->triggers.count)
        try_triggers(&matching);
    for (uint64_t lengths = device->prefix_lengths; lengths; lengths &= lengths - 1)
        try_rules_naming(&matching, (uint32_t)__builtin_ctzll(lengths));

    decision->depends_on_use = matching.depends_on_use;
    bool decided = !matching.out_of_memory &&
                   (!matching.fired || apply_actions(&matching, passes ? passes : "default", decision));
    if (!decided)
        rule_decision_free(decision);
    free(matching.fired);
    return decided;
}

bool device_rules_decide(struct device_rules *device, const char *passes, struct hash hash, const void *code,
                         size_t size, struct rule_decision *decision) {
    return decide((struct matching){.device = device, .hash = hash, .traits = {.code = code, .size = size}},
                  passes, decision);
}

bool device_rules_decide_for_use(struct device_rules *device, const char *passes, struct hash hash,
                                 const void *code, size_t size, struct rule_use use,
                                 struct rule_decision *decision) {
    return decide(
        (struct matching){
            .device = device, .hash = hash, .traits = {.code = code, .size = size}, .use = &use},
        passes, decision);
}

void rule_decision_free(struct rule_decision *decision) {
    free(decision->freeze);
    free(decision->passes);
    free(decision->names);
    free(decision->substitutes);
    free(decision->set_spec);
    *decision = (struct rule_decision){0};
}

/* ---- The report ---- */

/* The condition that stopped a rule which never fired. NULL if there was no shader, or no use, to test. */
static const struct clause *obstacle_of(const struct device_rules *device, uint32_t index) {
    const struct rule *rule = &device->set->rules.items[index];
    const struct clause *obstacle = device->states[index].obstacle;
    if (device->states[index].has_waited && (!obstacle || obstacle->key < RULE_ENTRY_POINT))
        return rule->clauses[RULE_SPEC];
    if (obstacle)
        return obstacle;
    if (rule->clauses[RULE_SHADER] || !device->met_shader)
        return rule->clauses[RULE_SHADER];
    return rule->clauses[rule->clauses[RULE_STAGE] && !(stages_of(rule) & device->met_stages) ? RULE_STAGE
                                                                                              : RULE_USES];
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
    struct buffer all = {0};
    for (uint32_t i = 0; i < rule->conditions.count; i++) {
        const struct clause *condition = rule->conditions.items[i];
        if (condition->key >= RULE_SHADER)
            buffer_printf(&all, "%s%s %s %s", all.length ? " and " : "", rule_keys[condition->key],
                          sign_of(condition->is_negated), condition->text);
    }
    record_string(&record, "conditions", all.text ? all.text : "");
    buffer_free(&all);
    for (enum rule_key key = RULE_SHADER; key < RULE_PASSES; key++)
        if (rule->clauses[key] && key != RULE_NAME) /* that field has the rule's name */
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
        const struct clause *obstacle = obstacle_of(device, index);
        enum rule_key key = obstacle ? obstacle->key : RULE_SHADER;
        record_string(&record, "unmatched", rule_keys[key]);
        if (obstacle)
            record_string(&record, "wanted", obstacle->text);
        if (obstacle && obstacle->is_negated)
            record_bool(&record, "negated", true);
        if (key < RULE_SHADER)
            record_string(&record, "found", device->here.texts[key]);
    }
    record_end(&record);
    return record;
}

struct buffer device_rules_report(const struct device_rules *device, enum rules_moment moment) {
    struct buffer report = {0};
    for (uint32_t i = 0; device && i < device->set->rules.count; i++) {
        const struct clause *obstacle = device->states[i].obstacle;
        bool waits = !obstacle || obstacle->key >= RULE_SHADER;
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
