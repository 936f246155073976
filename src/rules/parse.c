/* Reads a rule file. A rule with any fault is dropped whole, so that a typo can never widen it. */
#include "base/spelling.h"
#include "host/job_text.h"
#include "host/text.h"
#include "os/file.h"
#include "os/path.h"
#include "passes/passes.h"
#include "rules/rule.h"

const char *const rule_keys[RULE_KEY_COUNT] = {
    [RULE_DRIVER] = "driver",
    [RULE_DRIVER_VERSION] = "driver_version",
    [RULE_DRIVER_INFO] = "driver_info",
    [RULE_DEVICE] = "device",
    [RULE_DEVICE_NAME] = "device_name",
    [RULE_APPLICATION] = "application",
    [RULE_APPLICATION_VERSION] = "application_version",
    [RULE_ENGINE] = "engine",
    [RULE_ENGINE_VERSION] = "engine_version",
    [RULE_EXECUTABLE] = "executable",
    [RULE_SHADER] = "shader",
    [RULE_STAGE] = "stage",
    [RULE_USES] = "uses",
    [RULE_NAME] = "name",
    [RULE_ENTRY_POINT] = "entry_point",
    [RULE_SPEC] = "spec",
    [RULE_PASSES] = "passes",
    [RULE_REPLACE] = "replace",
    [RULE_FREEZE] = "freeze",
    [RULE_SUBSTITUTE] = "substitute",
    [RULE_SUBGROUP_SIZE] = "subgroup_size",
    [RULE_SET_SPEC] = "set_spec",
    [RULE_HIDE] = "hide",
};

enum {
    MAX_SPEC_TERMS = 1024,
    MAX_CONDITIONS = 1024,
};

struct parser {
    struct rule_set *set;
    struct text_line line;
    struct rule rule; /* has no name before the first section */
    bool faulty;
};

void rule_set_add_fault(struct job *job, struct rule_set *set, const char *format, ...) {
    if (!rule_set_keeps_next_fault(set)) {
        set->has_unkept_faults = true;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *fault = job_vprintf(job, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(job, set->faults, fault);
}

void rule_set_fail_briefly(struct job *job, const struct rule_set *set) {
    if (!rule_set_keeps_next_fault(set))
        job_fail(job, VKHONE_BAD_OPTIONS, "faulty");
}

static enum rule_key key_named(struct job *job, const struct rule_set *set, const char *text) {
    for (enum rule_key key = 0; key < RULE_KEY_COUNT; key++)
        if (name_matches(text, rule_keys[key]))
            return key;
    rule_set_fail_briefly(job, set);
    struct spelling_guess guess = {.word = text, .length = strlen(text)};
    for (enum rule_key key = 0; key < RULE_KEY_COUNT; key++)
        spelling_consider(&guess, rule_keys[key]);
    job_fail(job, VKHONE_BAD_OPTIONS, "unknown key '%.80s' (the nearest is '%s')", text, guess.nearest);
}

static void read_terms(struct job *job, struct rule_set *set, enum rule_key key, char *list,
                       struct clause *clause) {
    size_t most = 1;
    for (const char *c = list; *c; c++)
        most += *c == ',';
    clause->text = job_string(job, list);
    clause->terms = JOB_NEW(job, union term, most);
    for (const char *item; (item = text_next_item(&list));)
        clause->terms[clause->term_count++] = term_parse(job, set, key, item);
}

static void read_passes(struct job *job, struct parser *parser, char *list, struct clause *clause) {
    char *text = JOB_NEW(job, char, strlen(list) + 1);
    char *end = text;
    for (const char *item; (item = text_next_item(&list));) {
        if (end != text)
            *end++ = ',';
        size_t length = strlen(item);
        memcpy(end, item, length + 1);
        end += length;
    }
    clause->text = text;

    struct pass_set passes;
    char message[JOB_REASON_SIZE] = "";
    if (!pass_set_parse(&passes, text, message, rule_set_keeps_next_fault(parser->set) ? sizeof message : 0))
        job_fail(job, VKHONE_BAD_OPTIONS, "%s", message);
    parser->rule.enabled_passes = passes.enabled;
}

static void check_values_to_freeze(struct job *job, const char *values) {
    char message[JOB_REASON_SIZE];
    vkhone_status status = vkhone_check_values(values, message, sizeof message);
    if (status != VKHONE_OK)
        job_fail(job, status, "%s", message);
}

/* No constant can have two values at once. */
static void check_spec_ids(struct job *job, const struct clause *clause) {
    if (clause->term_count > MAX_SPEC_TERMS)
        job_fail(job, VKHONE_BAD_OPTIONS, "'%s' exceeds the limit of %d constants", rule_keys[clause->key],
                 MAX_SPEC_TERMS);
    for (uint32_t i = 0; i < clause->term_count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (clause->terms[i].spec.id == clause->terms[j].spec.id)
                job_fail(job, VKHONE_BAD_OPTIONS, "'%s' gives constant %u twice", rule_keys[clause->key],
                         clause->terms[i].spec.id);
}

/* The path is made absolute, because the application may change its working folder. */
static void read_replacement(struct job *job, struct parser *parser, char *name, struct clause *clause) {
    clause->text = "";
    if (name_matches(name, "none"))
        return;
    for (char *backslash; (backslash = strchr(name, '\\'));)
        *backslash = '/';
    const char *file = parser->rule.file;
    int folder_length =
        path_is_absolute(name) || strncmp(name, "~/", 2) == 0 ? 0 : (int)(path_name(file) - file);
    clause->text = job_adopt_string(job, path_absolute(job_printf(job, "%.*s%s", folder_length, file, name)));

    struct file_status status;
    int error = file_examine(clause->text, &status);
    if (error)
        job_fail(job, VKHONE_BAD_OPTIONS, "cannot read %s: %s", clause->text, error_text(error));
    if (status.kind != FILE_KIND_REGULAR)
        job_fail(job, VKHONE_BAD_OPTIONS, "%s is not a file", clause->text);
    uint64_t stamp[] = {status.size, status.modified};
    parser->rule.fingerprint = hash_extend(parser->rule.fingerprint, stamp, sizeof stamp);
}

static void read_substitutes(struct job *job, struct parser *parser, char *list, struct clause *clause) {
    VECTOR(union term) terms = {0};
    clause->text = job_string(job, list);
    for (char *item; (item = text_next_item(&list));) {
        struct clause file;
        read_replacement(job, parser, item, &file);
        clause->resets |= !*file.text;
        if (*file.text)
            VECTOR_PUSH(job, terms, (union term){.substitute.name = file.text});
        else
            terms.count = 0;
    }
    clause->terms = terms.items;
    clause->term_count = terms.count;
}

/* Takes the '!' of "key != value" off the key. */
static bool cut_negation(char *key) {
    size_t length = strlen(key);
    if (length == 0 || key[length - 1] != '!')
        return false;
    do
        key[--length] = '\0';
    while (length && key[length - 1] == ' ');
    return true;
}

static void add_condition(struct job *job, struct rule *rule, const struct clause *condition) {
    if (rule->conditions.count == MAX_CONDITIONS)
        job_fail(job, VKHONE_BAD_OPTIONS, "a rule has at most %d conditions", MAX_CONDITIONS);
    VECTOR_PUSH(job, rule->conditions, condition);
    const struct clause **place = &VECTOR_LAST(rule->conditions);
    for (; place > rule->conditions.items && place[-1]->key > condition->key; place--)
        place[0] = place[-1];
    *place = condition;
}

/* A negation may be repeated, since a glob is no list. */
static struct clause *add_clause(struct job *job, struct parser *parser) {
    struct rule *rule = &parser->rule;
    char *name = parser->line.key;
    struct clause *clause = JOB_NEW(job, struct clause, 1);
    clause->is_negated = cut_negation(name);
    enum rule_key key = clause->key = key_named(job, parser->set, name);
    if (clause->is_negated && key >= RULE_PASSES)
        job_fail(job, VKHONE_BAD_OPTIONS, "'%s' is an action, and only a condition takes '!='",
                 rule_keys[key]);
    if (!clause->is_negated && rule->clauses[key])
        job_fail(job, VKHONE_BAD_OPTIONS, "'%s' is given twice", rule_keys[key]);
    if (!clause->is_negated)
        rule->clauses[key] = clause;
    if (key < RULE_PASSES)
        add_condition(job, rule, clause);
    return clause;
}

static void read_assignment(struct job *job, void *context) {
    struct parser *parser = context;
    char *value = parser->line.value;
    if (parser->line.kind != TEXT_ASSIGNMENT)
        job_fail(job, VKHONE_BAD_OPTIONS, "expected 'key = value', not '%.80s'", parser->line.key);
    parser->rule.fingerprint =
        hash_extend_string(hash_extend_string(parser->rule.fingerprint, parser->line.key), value);
    struct clause *clause = add_clause(job, parser);
    enum rule_key key = clause->key;

    clause->text = value;
    if (key == RULE_PASSES)
        read_passes(job, parser, value, clause);
    else if (key == RULE_SUBSTITUTE)
        read_substitutes(job, parser, value, clause);
    else if (key_has_terms(key))
        read_terms(job, parser->set, key, value, clause);
    else if (text_starts_quoted(value))
        job_fail(job, VKHONE_BAD_OPTIONS, "the quotes do not enclose the value of '%s'", rule_keys[key]);
    if (!*clause->text || (key_has_terms(key) && clause->term_count == 0))
        job_fail(job, VKHONE_BAD_OPTIONS, "'%s' has no value", rule_keys[key]);
    if (key == RULE_REPLACE)
        read_replacement(job, parser, value, clause);
    else if (key == RULE_FREEZE)
        check_values_to_freeze(job, value);
    else if (key == RULE_SPEC || key == RULE_SET_SPEC)
        check_spec_ids(job, clause);
    else if ((key == RULE_SUBGROUP_SIZE || key == RULE_HIDE) && clause->term_count > 1)
        job_fail(job, VKHONE_BAD_OPTIONS, "'%s' takes one value", rule_keys[key]);
}

static void drop_rule(struct job *job, struct parser *parser, unsigned line, const char *reason) {
    rule_set_add_fault(job, parser->set, "%s:%u: %s; the rule [%.80s] is ignored", parser->rule.file, line,
                       reason, parser->rule.name);
    parser->faulty = true;
}

static bool has_action(const struct rule *rule) {
    for (enum rule_key key = RULE_PASSES; key < RULE_KEY_COUNT; key++)
        if (rule->clauses[key])
            return true;
    return false;
}

static void end_rule(struct job *job, struct parser *parser) {
    const struct rule *rule = &parser->rule;
    if (!rule->name || parser->faulty)
        return;
    if (has_action(rule))
        VECTOR_PUSH(job, parser->set->rules, *rule);
    else
        drop_rule(job, parser, rule->line, "there is no action, such as 'passes' or 'replace'");
}

/* A broken heading starts a rule too, so that its lines do not join the one above. */
static void begin_rule(struct job *job, struct parser *parser) {
    char *name = parser->line.key;
    parser->rule = (struct rule){.name = name, .file = parser->rule.file, .line = parser->line.number};
    parser->faulty = false;
    if (parser->line.kind == TEXT_BROKEN_SECTION) {
        name[strcspn(name, "]")] = '\0';
        parser->rule.name += *name == '[';
    }
    if (parser->line.kind == TEXT_BROKEN_SECTION || !*name)
        drop_rule(job, parser, parser->line.number, "a rule starts with its [name], alone on a line");
}

/* The rest of a dropped rule is read only for its further faults. */
static bool is_worth_reading(const struct parser *parser) {
    return !parser->faulty || rule_set_keeps_next_fault(parser->set);
}

void rule_set_parse(struct job *job, struct rule_set *set, const char *path, char *text) {
    struct parser parser = {.set = set, .rule.file = path};
    for (struct text_reader reader = {.rest = text}; text_next_line(&reader, &parser.line);) {
        if (parser.line.kind == TEXT_SECTION || parser.line.kind == TEXT_BROKEN_SECTION) {
            end_rule(job, &parser);
            begin_rule(job, &parser);
        } else if (!parser.rule.name) {
            if (!parser.faulty)
                rule_set_add_fault(job, set, "%s:%u: '%.80s' comes before any [name], and is ignored", path,
                                   parser.line.number, parser.line.key);
            parser.faulty = true;
        } else if (is_worth_reading(&parser) && !job_try(job, read_assignment, &parser)) {
            if (job->status != VKHONE_BAD_OPTIONS)
                job_fail(job, job->status, "%s", job->reason);
            drop_rule(job, &parser, parser.line.number, job->reason);
        }
    }
    end_rule(job, &parser);
}
