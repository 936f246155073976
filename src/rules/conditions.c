#include "rules/conditions.h"

#include "host/job_text.h"
#include "os/self.h"
#include "os/strings.h"
#include "rules/spec_values.h"

#define FOR_EACH_TERM(item, clause)                                                                          \
    for (const union term *(item) = (clause)->terms; (item) < (clause)->terms + (clause)->term_count;        \
         (item)++)

/* Only a pattern with a folder sees the folder of a path. */
static bool path_matches(const char *path, const char *glob) {
    return string_matches_glob(strchr(glob, '/') ? path : name_in_path(path), glob);
}

/* ---- The device and the program ---- */

struct circumstances circumstances_of(struct job *job, const struct rule_facts *facts) {
    struct circumstances here = {
        .driver_id = facts->driver_id,
        .vendor_id = facts->vendor_id,
        .device_id = facts->device_id,
        .driver_version = driver_version_of(facts),
        .application_version = vulkan_version_of(facts->application_version),
        .engine_version = vulkan_version_of(facts->engine_version),
    };
    const struct fact_text driver = fact_driver(facts), ids = fact_device(facts),
                           of_driver = version_text(here.driver_version),
                           of_application = version_text(here.application_version),
                           of_engine = version_text(here.engine_version);
    const char *texts[RULE_SHADER] = {
        [RULE_DRIVER] = driver.text,
        [RULE_DRIVER_VERSION] = of_driver.text,
        [RULE_DRIVER_INFO] = facts->driver_info,
        [RULE_DEVICE] = ids.text,
        [RULE_DEVICE_NAME] = facts->device_name,
        [RULE_APPLICATION] = facts->application,
        [RULE_APPLICATION_VERSION] = of_application.text,
        [RULE_ENGINE] = facts->engine,
        [RULE_ENGINE_VERSION] = of_engine.text,
        [RULE_EXECUTABLE] = fact_executable(facts),
    };
    for (enum rule_key key = 0; key < RULE_SHADER; key++)
        here.texts[key] = job_string(job, texts[key] ? texts[key] : "");
    char *path = facts->executable ? string_copy(facts->executable) : self_path();
    here.program_path = path ? job_adopt_string(job, path) : NULL;
    return here;
}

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
    FOR_EACH_TERM (term, clause) {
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

static bool is_listed(const struct clause *clause, const struct circumstances *here) {
    FOR_EACH_TERM (term, clause) {
        if (clause->key == RULE_DRIVER ? term->number == here->driver_id
                                       : term->device.vendor == here->vendor_id &&
                                             (term->device.any_id || term->device.id == here->device_id))
            return true;
    }
    return false;
}

static bool is_met_here(const struct clause *clause, const struct circumstances *here) {
    switch (clause->key) {
    case RULE_DRIVER:
    case RULE_DEVICE:
        return is_listed(clause, here);
    case RULE_DRIVER_VERSION:
        return version_fits(clause, here->driver_version);
    case RULE_APPLICATION_VERSION:
        return version_fits(clause, here->application_version);
    case RULE_ENGINE_VERSION:
        return version_fits(clause, here->engine_version);
    case RULE_EXECUTABLE: /* a program started through a link has two names */
        return (here->program_path && path_matches(here->program_path, clause->text)) ||
               string_matches_glob(here->texts[clause->key], clause->text);
    default:
        return string_matches_glob(here->texts[clause->key], clause->text);
    }
}

bool condition_holds_here(const struct clause *condition, const struct circumstances *here) {
    return is_met_here(condition, here) != condition->is_negated;
}

/* ---- The shader ---- */

static uint64_t leading_digits(uint64_t word, int digits) {
    if (digits <= 0)
        return 0;
    return digits >= HASH_DIGITS / 2 ? word : word & ~(UINT64_MAX >> 4 * digits);
}

struct hash hash_prefix(struct hash hash, uint32_t digits) {
    return (struct hash){leading_digits(hash.high, (int)digits),
                         leading_digits(hash.low, (int)digits - HASH_DIGITS / 2)};
}

static bool has_listed_trait(const struct clause *clause, struct hash hash, struct shader_traits *traits) {
    FOR_EACH_TERM (term, clause) {
        if (clause->key == RULE_SHADER ? hash_equal(hash_prefix(hash, term->prefix.digits), term->prefix.bits)
            : clause->key == RULE_STAGE ? (shader_stages(traits) & term->number) != 0
                                        : shader_uses(traits, term->number))
            return true;
    }
    return false;
}

static bool is_source_name(const char *text, const char *glob) {
    return string_matches_glob(text, glob) || path_matches(text, glob);
}

static enum verdict verdict_of(const struct clause *condition, bool is_met) {
    return is_met != condition->is_negated ? VERDICT_HOLDS : VERDICT_FAILS;
}

enum verdict condition_on_module(const struct clause *condition, struct hash hash,
                                 struct shader_traits *traits) {
    struct name_count names;
    switch (condition->key) {
    case RULE_NAME:
        names = shader_count_names(traits, SpvOpString, is_source_name, condition->text);
        return verdict_of(condition, names.matching > 0);
    case RULE_ENTRY_POINT:
        names = shader_count_names(traits, SpvOpEntryPoint, string_matches_glob, condition->text);
        return names.matching && names.others ? VERDICT_AWAITS_USE
                                              : verdict_of(condition, names.matching > 0);
    case RULE_SPEC:
        return VERDICT_AWAITS_USE;
    default:
        return verdict_of(condition, has_listed_trait(condition, hash, traits));
    }
}

bool condition_holds_on_use(const struct clause *condition, const struct shader_traits *traits,
                            const struct rule_use *use) {
    bool is_met = condition->key == RULE_SPEC ? spec_clause_holds(condition, traits, use->values)
                                              : string_matches_glob(use->entry_point, condition->text);
    return is_met != condition->is_negated;
}
