#include "cli/launch/contender.h"

#include "ab/wording.h"
#include "cli/sources/compiler.h"
#include "cli/support/console.h"
#include "host/standard_paths.h"
#include "os/strings.h"
#include "rules/modules/replace_dir.h"
#include "rules/modules/substitutes.h"

#include <stdio.h>

/* ---- Before any run ---- */

static bool load_rules(struct job *job, struct contender *contender) {
    struct rule_set set = {0};
    rule_set_load(job, &set, &contender->rules, 1);
    rule_set_load_substitutes(job, &set, module_load);
    for (uint32_t i = 0; i < set.faults.count; i++)
        say("%s", set.faults.items[i]);
    for (uint32_t i = 0; i < set.rules.count; i++)
        VECTOR_PUSH(job, contender->rule_names, set.rules.items[i].name);
    if (set.faults.count)
        say_error("the rules in %s do not load, so nothing is measured", contender->rules);
    else if (!set.rules.count)
        say_error("there is no rule in %s, so nothing is measured", contender->rules);
    return set.rules.count && !set.faults.count;
}

static bool holds_replacements(struct job *job, const char *folder) {
    replace_dir files;
    int error = replace_dir_read(job, folder, &files);
    if (files.count)
        return true;
    say_error("no shader can be replaced from %s: %s", folder,
              error ? error_text(error) : "it holds no file named HASH.spv");
    return false;
}

bool contender_load(struct job *job, struct contender *contender) {
    return (!contender->rules || load_rules(job, contender)) &&
           (!contender->replace_dir || holds_replacements(job, contender->replace_dir));
}

bool contender_check_shared_rules(struct job *job, const struct launch *launch) {
    struct settings settings = launch_settings(launch);
    struct rule_set installed = {0}, all = {0};
    rule_set_load_all(job, &installed, NULL);
    rule_set_load_all(job, &all, settings.values[SETTING_RULES]);
    settings_free(&settings);
    for (uint32_t i = 0; i < all.faults.count; i++)
        say_warning("%s", all.faults.items[i]);
    bool is_unfit = launch->settings[SETTING_RULES] && all.faults.count > installed.faults.count;
    if (is_unfit)
        say_error("the rules in %s do not load, so nothing is measured", launch->settings[SETTING_RULES]);
    return !is_unfit;
}

/* ---- After a run ---- */

static const char *replacement_warning(const cJSON *record) {
    const cJSON *warning = NULL;
    cJSON_ArrayForEach(warning, cJSON_GetObjectItem(record, "warnings")) {
        if (cJSON_IsString(warning) && strstr(warning->valuestring, "the replacement "))
            return warning->valuestring;
    }
    return NULL;
}

static bool fired_any(struct job *job, const cJSON *record, struct string_set *names) {
    const cJSON *name = NULL;
    cJSON_ArrayForEach(name, cJSON_GetObjectItem(record, "rules")) {
        if (cJSON_IsString(name) && string_set_has(job, names, name->valuestring))
            return true;
    }
    return false;
}

static struct string_set set_of(struct job *job, string_vector strings) {
    struct string_set set = {0};
    for (uint32_t i = 0; i < strings.count; i++)
        string_set_add(job, &set, strings.items[i]);
    return set;
}

void contender_require_effect(struct job *job, const struct contender *contender, enum side side,
                              const struct launch_outcome *outcome, bool of_twins) {
    if (!contender->replace_dir && !contender->rule_names.count)
        return;
    struct string_set names = set_of(job, contender->rule_names);
    replace_dir files = {0};
    if (contender->replace_dir)
        (void)replace_dir_read(job, contender->replace_dir, &files);
    bool has_shaders = false, has_fired = false, has_replaced = false;
    FOR_EACH_RECORD(record, outcome, "shader") {
        if (field_flag(record, "twin") != of_twins)
            continue;
        bool fired = fired_any(job, record, &names);
        bool is_in_folder = replace_dir_find(&files, field_text(record, "hash"));
        const char *refusal = fired || is_in_folder ? replacement_warning(record) : NULL;
        if (!refusal && is_in_folder && !field_is(record, "result", "replaced"))
            refusal = field_text(record, "reason");
        if (refusal)
            job_fail(job, VKHONE_UNSUPPORTED, "%s does not get its shader: %s", side_name(side), refusal);
        has_shaders = true;
        has_fired |= fired;
        has_replaced |= is_in_folder;
    }
    if (has_shaders && contender->replace_dir && !has_replaced)
        launch_warn_of_misses(job, contender->replace_dir, outcome);
    if (has_shaders && contender->replace_dir && !has_replaced)
        job_fail(job, VKHONE_UNSUPPORTED,
                 "no shader was replaced from %s: no file there is named for the hash of one of the "
                 "program's, as --dump-dir names them",
                 contender->replace_dir);
    if (has_shaders && contender->rule_names.count && !has_fired)
        job_fail(job, VKHONE_UNSUPPORTED, "no rule in %s matched a shader; 'vkhone run --rules' tells why",
                 contender->rules);
}

/* ---- The code that was sent ---- */

void sent_code_add(struct job *job, struct sent_code *sent, const struct launch_outcome *outcome,
                   bool of_twins) {
    FOR_EACH_RECORD(record, outcome, "shader") {
        if (field_flag(record, "twin") != of_twins)
            continue;
        char rewrite[3 * sizeof(struct hash_text)];
        (void)snprintf(rewrite, sizeof rewrite, "%s %s %.0f", field_text(record, "hash"),
                       field_text(record, "hash_out"), field_number(record, "subgroup_size"));
        string_set_add(job, &sent->rewrites, rewrite);
        string_set_add(job, &sent->given, field_text(record, "hash"));
    }
}

static struct hash_text shader_of(const char *rewrite) {
    struct hash_text shader;
    (void)snprintf(shader.digits, sizeof shader.digits, "%s", rewrite);
    return shader;
}

/* Whether the two have a rewrite in common, and `other` has all of `sent`'s that matter. */
static bool is_within(struct job *job, const struct sent_code *sent, struct sent_code *other,
                      bool is_one_program) {
    bool has_any_in_common = false;
    for (uint32_t i = 0; i < sent->rewrites.strings.count; i++) {
        const char *rewrite = sent->rewrites.strings.items[i];
        if (string_set_has(job, &other->rewrites, rewrite))
            has_any_in_common = true;
        else if (!is_one_program || string_set_has(job, &other->given, shader_of(rewrite).digits))
            return false;
    }
    return has_any_in_common;
}

bool sent_code_is_same(struct job *job, struct sent_code *a, struct sent_code *b, bool is_one_program) {
    return is_within(job, a, b, is_one_program) && is_within(job, b, a, is_one_program);
}

bool sent_code_changes(struct job *job, const struct sent_code *sent, struct sent_code *other,
                       const string_vector *shaders) {
    for (uint32_t i = 0; i < sent->rewrites.strings.count; i++) {
        const char *rewrite = sent->rewrites.strings.items[i];
        if (strings_contain(shaders, shader_of(rewrite).digits) &&
            !string_set_has(job, &other->rewrites, rewrite))
            return true;
    }
    return false;
}
