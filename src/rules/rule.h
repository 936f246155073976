/* Rules as they are held once read. */
#pragma once

#include "base/vector.h"
#include "host/hash.h"
#include "rules/facts.h"
#include "spv/enums.h"

/* Conditions are tested in this order, and the first that fails is the one reported. */
enum rule_key {
    RULE_DRIVER,
    RULE_DRIVER_VERSION,
    RULE_DRIVER_INFO,
    RULE_DEVICE,
    RULE_DEVICE_NAME,
    RULE_APPLICATION, /* the first that is known before there is a device */
    RULE_APPLICATION_VERSION,
    RULE_ENGINE,
    RULE_ENGINE_VERSION,
    RULE_EXECUTABLE,
    RULE_SHADER, /* the first that depends on the shader */
    RULE_STAGE,
    RULE_USES,
    RULE_NAME,
    RULE_ENTRY_POINT, /* the first that may depend on the pipeline too */
    RULE_SPEC,
    RULE_PASSES, /* the first action */
    RULE_REPLACE,
    RULE_FREEZE,
    RULE_SUBSTITUTE,
    RULE_SUBGROUP_SIZE, /* the first action that is on a use of the shader, and not on its code */
    RULE_SET_SPEC,
    RULE_HIDE,
    RULE_KEY_COUNT,
};

extern const char *const rule_keys[RULE_KEY_COUNT];

enum ordering {
    ORDER_LESS = 1 << 0,
    ORDER_EQUAL = 1 << 1,
    ORDER_GREATER = 1 << 2,
};

/* What `uses` can name: the opcodes, and after them the functions of GLSL.std.450. */
enum {
    USE_FIRST_FUNCTION = SPV_OPCODE_LIMIT,
    USE_LIMIT = USE_FIRST_FUNCTION + 128,
};

/* What a number means depends on the type of the constant that it meets. */
struct spec_term {
    uint64_t bits; /* as an integer */
    uint32_t float_bits;
    uint32_t id;
    bool is_whole, is_negative, fits_float;
    bool is_bits; /* it was written with 0x */
};

/* One item of a clause's list. */
union term {
    uint32_t number; /* a VkDriverId, a stage's bit, a use, a subgroup size, or 1 for yes */
    struct {
        struct driver_version version;
        unsigned orderings; /* those of the driver's version to this one that satisfy the term */
    } comparison;
    struct {
        uint32_t vendor, id;
        bool any_id;
    } device;
    struct {
        struct hash bits; /* zero past the prefix */
        uint32_t digits;
    } prefix;
    struct spec_term spec;
    vkhone_substitute substitute; /* see modules/substitutes.h */
};

struct clause {
    enum rule_key key;
    bool is_negated;
    bool resets;      /* a list of substitutes has a `none`, and holds only what follows that */
    const char *text; /* as written; for an action, ready to use */
    union term *terms;
    uint32_t term_count;
};

static inline const char *sign_of(bool is_negated) {
    return is_negated ? "!=" : "=";
}

struct rule {
    const char *name, *file;
    unsigned line;
    const struct clause *clauses[RULE_KEY_COUNT]; /* those given with '='; NULL for a key that it lacks */
    VECTOR(const struct clause *) conditions;     /* also the negated ones, in the order of their keys */
    uint64_t enabled_passes;
    struct hash fingerprint; /* of its lines, and of the files that they name */
};

struct rule_set {
    /* Describing a fault costs more than reading a rule, so those that nobody will see are not kept. */
    bool limits_faults, has_unkept_faults;
    uint32_t fault_limit;
    uint32_t *use_table; /* belongs to uses.c */

    VECTOR(struct rule) rules;
    VECTOR(const char *) faults; /* each names its file and line */
};

/* What rules_load makes. */
struct rules {
    struct job job; /* owns the set */
    struct rule_set set;
};

/* ---- load.c: all memory is the job's ---- */

/* Adds the rules of the standard folders and then of the setting, which may be NULL. */
void rule_set_load_all(struct job *job, struct rule_set *set, const char *setting);

/* Adds the rules of files and folders. A file that is named twice counts in its last place. */
void rule_set_load(struct job *job, struct rule_set *set, const char *const *paths, uint32_t count);

/* ---- parse.c ---- */

/* Adds the rules of a decoded text, which it cuts up and keeps, as it does `path`. */
void rule_set_parse(struct job *job, struct rule_set *set, const char *path, char *text);

void rule_set_add_fault(struct job *job, struct rule_set *set, const char *format, ...) PRINTF_LIKE(3);

static inline bool rule_set_keeps_next_fault(const struct rule_set *set) {
    return !set->limits_faults || set->faults.count < set->fault_limit;
}

/* For a fault that is about to be described: fails the job now if nobody will read the description. */
void rule_set_fail_briefly(struct job *job, const struct rule_set *set);

/* ---- uses.c ---- */

bool use_find(struct job *job, struct rule_set *set, const char *text, uint32_t *use);
const char *use_nearest(const char *text);

/* ---- terms.c ---- */

/* Compares with a name of letters, digits and '_', in any letter case and with '-' or ' ' for '_'. */
bool name_matches(const char *text, const char *name);

/* Whether the key's value is a list of terms, and not one text. */
bool key_has_terms(enum rule_key key);

/* Reads one item of the key's list, or fails the job with what is wrong. */
union term term_parse(struct job *job, struct rule_set *set, enum rule_key key, const char *text);

/* The bit that stands for a shader stage, or 0. */
uint32_t stage_bit(uint32_t execution_model);
const char *stage_name(uint32_t execution_model);
