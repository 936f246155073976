/*
 * Rules, as the layer uses them: loaded for an instance, narrowed for a device, decided for a shader.
 * Every function accepts NULL for "no rules", and may be called on any thread. None takes a lock.
 */
#pragma once

#include "host/buffer.h"
#include "host/hash.h"
#include "host/log.h"
#include "os/file.h"
#include "passes/passes.h"
#include "rules/facts.h"

struct clause;
struct rules;

/*
 * Loads the standard folders, and then the files and folders of the `rules` setting, which may be NULL.
 * Warns of each fault. Returns NULL if there is no rule.
 */
struct rules *rules_load(const char *setting, const struct log *log);
void rules_free(struct rules *rules);

/* Whether a rule may hide a shader of this program, on some device. Reads no fact of a device. */
bool rules_may_hide(const struct rules *rules, const struct rule_facts *facts);

struct device_rules;

/* Borrows `rules`, but not `facts`. Returns NULL if there is no rule, or no memory. */
struct device_rules *device_rules_create(const struct rules *rules, const struct rule_facts *facts);
void device_rules_free(struct device_rules *device);

/* Changes with the rules that can apply to this program on this device. Zero if there is none. */
struct hash device_rules_fingerprint(const struct device_rules *device);

/* Whether a rule may turn this pass on for some shader: for enabling the features that it needs. */
bool device_rules_may_enable(const struct device_rules *device, enum pass pass);

bool device_rules_may_set_subgroup_size(const struct device_rules *device);
bool device_rules_may_substitute(const struct device_rules *device);

/* Whether the module of some rule's substitute declares this SPIR-V capability. */
bool device_rules_may_add_capability(const struct device_rules *device, uint32_t capability);

/* What the rules want for one shader. All zero if none matches. */
struct rule_decision {
    char *passes;            /* the whole pass list to use; NULL leaves the one in force */
    const char *replacement; /* the path of a module to check with replacement_fits, or NULL */
    char *freeze;            /* the variants of all the rules, for vkhone_options.freeze; or NULL */
    const char **names;      /* the rules that fired, in order */
    size_t name_count;
    vkhone_substitute *substitutes; /* of all the rules, in order */
    size_t substitute_count;
    uint64_t enabled_passes; /* bit n is set if one of them asks for pass n */
    bool depends_on_use;     /* a rule waits for the use; or, if that was given, fired */

    /* Only for a use. */
    uint32_t subgroup_size;         /* or 0 */
    const struct clause **set_spec; /* in order; for spec_values_override */
    size_t set_spec_count;
    bool hides;
};

/*
 * `passes` is the list in force. The code is read only if a rule could match it, and
 * may be malformed. The decision borrows from `rules`. Returns false, and no rule, if memory ran out.
 */
bool device_rules_decide(struct device_rules *device, const char *passes, struct hash hash, const void *code,
                         size_t size, struct rule_decision *decision);

/* The specialization values of a pipeline stage or a shader object. */
struct spec_values {
    const vkhone_spec_value *items;
    size_t count;
};

/* What a pipeline stage or a shader object adds to a module. */
struct rule_use {
    const char *entry_point;
    struct spec_values values;
};

/* Decides anew for one use of a shader whose decision depends on it. Counts only the rules that waited. */
bool device_rules_decide_for_use(struct device_rules *device, const char *passes, struct hash hash,
                                 const void *code, size_t size, struct rule_use use,
                                 struct rule_decision *decision);
void rule_decision_free(struct rule_decision *decision);

enum rules_moment {
    RULES_AT_START, /* the device is made */
    RULES_AT_END,   /* it is destroyed, or the process ends without that */
};

/*
 * Records for the caller to append to the report and free. Each rule gets one "rule" record, as soon as
 * its outcome is known: how often it fired, or on what condition it never did. A rule whose outcome depends
 * on the shaders also gets a "rule_waiting" record at the start, since a crash leaves no time for the other.
 */
struct buffer device_rules_report(const struct device_rules *device, enum rules_moment moment);

/* Whether a pipeline made for `original` can take `replacement`. If not, writes the difference. */
bool replacement_fits(const void *original, size_t original_size, const void *replacement,
                      size_t replacement_size, char *difference, size_t capacity);

/*
 * GLSL can call its entry point only `main`. This gives such a replacement, which is from malloc, the name of
 * the original's one entry point of that stage. Any other is left as it is.
 */
void replacement_take_name(const void *original, size_t original_size, struct file_contents *replacement);
