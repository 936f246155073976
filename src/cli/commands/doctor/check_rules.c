/* vkhone rules: checks rule files, and lists the rules in force. */
#include "cli/commands/doctor/check_rules.h"

#include "cli/launch/launch.h"
#include "cli/sources/compiler.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "host/text.h"
#include "os/strings.h"
#include "rules/modules/substitutes.h"
#include "rules/rules.h"

#include <stdio.h>
#include <stdlib.h>

/* The layer cannot judge a replacement until it meets the shader, but any module fits itself. */
static void check_replacement(struct job *job, struct rule_set *set, const struct rule *rule) {
    const char *path = rule->clauses[RULE_REPLACE]->text;
    struct file_contents module;
    char fault[MESSAGE_SIZE];
    const char *unread = module_load(job, path, ROLE_SHADER, &module);
    if (unread ||
        !replacement_fits(module.bytes, module.size, module.bytes, module.size, fault, sizeof fault))
        rule_set_add_fault(job, set, "%s:%u: the rule [%s] cannot use %s: %s", rule->file, rule->line,
                           rule->name, path, unread ? unread : fault);
}

void rule_set_check_replacements(struct job *job, struct rule_set *set) {
    rule_set_load_substitutes(job, set, module_load);
    for (uint32_t i = 0; i < set->rules.count; i++) {
        const struct clause *replace = set->rules.items[i].clauses[RULE_REPLACE];
        if (replace && *replace->text)
            check_replacement(job, set, &set->rules.items[i]);
    }
}

static void load(const struct invocation *invocation, struct rule_set *set) {
    struct job *job = invocation->job;
    if (invocation->operand_count == 1) {
        struct settings settings = launch_settings(&(struct launch){0});
        rule_set_load_all(job, set, settings.values[SETTING_RULES]);
        settings_free(&settings);
    }
    for (char *const *path = invocation->operands + 1; *path; path++) {
        struct file_contents input;
        if (strcmp(*path, "-") != 0) {
            rule_set_load(job, set, (const char *const *)path, 1);
        } else if (user_file_read(*path, &input)) {
            char *text = text_decode(input.bytes, input.size);
            free(input.bytes);
            rule_set_parse(job, set, user_file_name(*path), job_adopt_string(job, text));
        } else {
            rule_set_add_fault(job, set, "%s: no rules were read", user_file_name(*path));
        }
    }
}

static void print_clause(struct job *job, const struct clause *clause) {
    const char *text = printable(job, clause->text);
    const char *quote = strpbrk(text, "#;") ? "\"" : "";
    printf("%s %s %s%s%s\n", rule_keys[clause->key], sign_of(clause->is_negated), quote,
           *text ? text : "none", quote);
}

static void print_rule(struct job *job, const struct rule *rule) {
    printf("# %s:%u\n", printable(job, rule->file), rule->line);
    printf("[%s]\n", printable(job, rule->name));
    for (uint32_t i = 0; i < rule->conditions.count; i++)
        print_clause(job, rule->conditions.items[i]);
    for (enum rule_key key = RULE_PASSES; key < RULE_KEY_COUNT; key++)
        if (rule->clauses[key])
            print_clause(job, rule->clauses[key]);
    putchar('\n');
}

static int run(const struct invocation *invocation) {
    bool only_checks = strcmp(invocation->operands[0], "check") == 0;
    if (only_checks && invocation->operand_count == 1)
        return usage_error(invocation, "name the files to check; 'vkhone rules list' checks those in force");
    struct rule_set set = {0};
    load(invocation, &set);
    rule_set_check_replacements(invocation->job, &set);
    for (uint32_t i = 0; i < set.faults.count; i++)
        say_error("%s", set.faults.items[i]);
    if (only_checks)
        printf("%u rule%s read, %u fault%s\n", set.rules.count, plural(set.rules.count), set.faults.count,
               plural(set.faults.count));
    else
        for (uint32_t i = 0; i < set.rules.count; i++)
            print_rule(invocation->job, &set.rules.items[i]);
    return set.faults.count ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command rules_command = {
    .name = "rules",
    .summary = "Check rule files, or list the rules in force",
    .usage = "check FILE...\nlist [FILE]...",
    .description =
        "check names each fault in the rule files, with its line, and exits 1 if there is one. list "
        "also prints the rules as they were understood, in the order in which they apply; with no "
        "FILE, those that the layer would load. A FILE may be a folder, or - for standard input.",
    .verbs = "check list",
    .run = run,
};
