/* Whether one condition of a rule holds, with its negation taken into account. */
#pragma once

#include "rules/rule.h"
#include "rules/rules.h"
#include "rules/shader_traits.h"

/* The facts of a device and a program, ready to be asked about. */
struct circumstances {
    const char *texts[RULE_SHADER]; /* by key, as rules write them */
    const char *program_path;       /* NULL if it is not known */
    uint32_t driver_id, vendor_id, device_id;
    struct driver_version driver_version, application_version, engine_version;
};

struct circumstances circumstances_of(struct job *job, const struct rule_facts *facts);

/* For a key before RULE_SHADER. */
bool condition_holds_here(const struct clause *condition, const struct circumstances *here);

enum verdict {
    VERDICT_FAILS,
    VERDICT_HOLDS,
    VERDICT_AWAITS_USE, /* the module alone does not tell */
};

/* For the other keys. */
enum verdict condition_on_module(const struct clause *condition, struct hash hash,
                                 struct shader_traits *traits);

/* For a condition that awaits the use. */
bool condition_holds_on_use(const struct clause *condition, const struct shader_traits *traits,
                            const struct rule_use *use);

/* The hash with zeros after so many hexadecimal digits. */
struct hash hash_prefix(struct hash hash, uint32_t digits);
