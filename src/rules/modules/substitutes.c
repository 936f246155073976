#include "rules/modules/substitutes.h"

#include "host/job_text.h"

struct loaded {
    vkhone_substitute substitute;
    struct hash contents;
    const char *fault; /* or NULL */
};

struct loading {
    module_loader *load;
    VECTOR(struct loaded) files; /* many rules may share one */
};

static const struct loaded *load_once(struct job *job, struct loading *loading, const char *path) {
    for (uint32_t i = 0; i < loading->files.count; i++)
        if (strcmp(loading->files.items[i].substitute.name, path) == 0)
            return &loading->files.items[i];
    struct file_contents module;
    char message[JOB_REASON_SIZE];
    const char *fault = loading->load(job, path, ROLE_SUBSTITUTE, &module);
    if (!fault && vkhone_check_substitute(&(vkhone_substitute){module.bytes, module.size, NULL}, message,
                                          sizeof message) != VKHONE_OK)
        fault = job_string(job, message);
    struct loaded loaded = {{module.bytes, module.size, path}, hash_bytes(module.bytes, module.size), fault};
    VECTOR_PUSH(job, loading->files, loaded);
    return &VECTOR_LAST(loading->files);
}

static bool load_for_rule(struct job *job, struct rule_set *set, struct loading *loading, struct rule *rule) {
    const struct clause *clause = rule->clauses[RULE_SUBSTITUTE];
    for (uint32_t i = 0; clause && i < clause->term_count; i++) {
        const struct loaded *loaded = load_once(job, loading, clause->terms[i].substitute.name);
        if (loaded->fault) {
            rule_set_add_fault(job, set, "%s:%u: %s: %s; the rule [%.80s] is ignored", rule->file, rule->line,
                               loaded->substitute.name, loaded->fault, rule->name);
            return false;
        }
        clause->terms[i].substitute = loaded->substitute;
        rule->fingerprint = hash_extend(rule->fingerprint, &loaded->contents, sizeof loaded->contents);
    }
    return true;
}

void rule_set_load_substitutes(struct job *job, struct rule_set *set, module_loader *load) {
    struct loading loading = {.load = load};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->rules.count; i++)
        if (load_for_rule(job, set, &loading, &set->rules.items[i]))
            set->rules.items[kept++] = set->rules.items[i];
    set->rules.count = kept;
}
