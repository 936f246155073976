/* Finds the rule files, and reads them in order. */
#include "host/job_text.h"
#include "host/standard_paths.h"
#include "host/text.h"
#include "os/file.h"
#include "rules/modules/substitutes.h"
#include "rules/rule.h"
#include "rules/rules.h"

#include <stdlib.h>

#define RULE_FOLDER "vkhone/rules.d"

enum {
    MAX_FAULTS_SHOWN = 10 /* finding the nearest opcode costs as much as reading 15 rules */
};

struct rule_file {
    const char *path;
    struct file_identity identity;
    uint32_t place;
};

typedef VECTOR(struct rule_file) file_vector;

/* Backups, files that were switched off, notes, and replacement shaders may lie among the rules. */
static bool is_rule_file_name(const char *name) {
    static const char *const others[] = {
        ".*",        "*~",       "#*#",       "*.bak",    "*.old",     "*.orig",   "*.swp",
        "*.dpkg-*",  "*.rpmnew", "*.rpmsave", "*.pacnew", "*.pacsave", "*.off",    "*.disabled",
        "*.example", "README*",  "LICENSE*",  "*.md",     "*.spv",     "*.spvasm", "*.glsl",
        "*.hlsl",    "*.vert",   "*.frag",    "*.comp",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (string_matches_glob(name, others[i]))
            return false;
    return true;
}

static void add_file(struct job *job, file_vector *files, const char *path,
                     const struct file_status *status) {
    struct rule_file file = {path, status->identity, files->count};
    VECTOR_PUSH(job, *files, file);
}

/* Returns 0 or an errno value. */
static int add_folder(struct job *job, file_vector *files, const char *folder) {
    string_vector names;
    int error = job_list_folder(job, folder, &names);
    for (uint32_t i = 0; i < names.count; i++) {
        if (!is_rule_file_name(names.items[i]))
            continue;
        const char *path = job_printf(job, "%s/%s", folder, names.items[i]);
        struct file_status status;
        if (file_examine(path, &status) == 0 && status.kind == FILE_KIND_REGULAR)
            add_file(job, files, path, &status);
    }
    return error;
}

static int compare_identities(const void *left, const void *right) {
    const struct rule_file *a = left, *b = right;
    int order = memcmp(&a->identity, &b->identity, sizeof a->identity);
    if (order)
        return order;
    return a->place < b->place ? -1 : 1;
}

/* Takes the path from each file that comes again later. */
static void forget_repeats(struct job *job, file_vector *files) {
    struct rule_file *sorted = job_copy(job, files->items, files->count, sizeof *sorted);
    qsort(sorted, files->count, sizeof *sorted, compare_identities);
    for (uint32_t i = 1; i < files->count; i++)
        if (memcmp(&sorted[i - 1].identity, &sorted[i].identity, sizeof sorted->identity) == 0)
            files->items[sorted[i - 1].place].path = NULL;
}

void rule_set_load(struct job *job, struct rule_set *set, const char *const *paths, uint32_t count) {
    file_vector files = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct file_status status;
        int error = file_examine(paths[i], &status);
        if (!error && status.kind == FILE_KIND_FOLDER)
            error = add_folder(job, &files, paths[i]);
        else if (!error)
            add_file(job, &files, paths[i], &status);
        if (error)
            rule_set_add_fault(job, set, "%s: cannot read the rules: %s", paths[i], error_text(error));
    }
    forget_repeats(job, &files);
    for (uint32_t i = 0; i < files.count; i++) {
        const char *path = files.items[i].path;
        char *text = NULL;
        int error = path ? text_read_file(path, &text) : 0;
        if (error)
            rule_set_add_fault(job, set, "%s: cannot read the rules: %s", path, error_text(error));
        else if (path)
            rule_set_parse(job, set, path, job_adopt_string(job, text));
    }
}

static const char *on_host(struct job *job, const char *path) {
    return job_printf(job, "%s%s", path_of_host, path);
}

static string_vector standard_folders(struct job *job) {
    static const char *const of_system[] = {"/usr/share", "/usr/local/share", "/etc", "/etc/xdg"};
    string_vector folders = {0}, own = standard_paths(job, RULE_FOLDER);
    for (size_t i = 0; path_of_host && i < COUNT_OF(of_system); i++) {
        const char *folder = on_host(job, job_printf(job, "%s/" RULE_FOLDER, of_system[i]));
        VECTOR_PUSH(job, folders, folder);
    }
    VECTOR_APPEND(job, folders, own.items, own.count);
    return folders;
}

void rule_set_load_all(struct job *job, struct rule_set *set, const char *setting) {
    string_vector standard = standard_folders(job);
    string_vector paths = {0};
    for (uint32_t i = 0; i < standard.count; i++)
        if (file_exists(standard.items[i]))
            VECTOR_PUSH(job, paths, standard.items[i]);
    char *list = setting ? job_string(job, setting) : NULL;
    for (const char *path; (path = path_list_cut(&list));) {
        if (path_of_host && path_is_absolute(path) && !file_exists(path) && file_exists(on_host(job, path)))
            path = on_host(job, path);
        VECTOR_PUSH(job, paths, path);
    }
    rule_set_load(job, set, paths.items, paths.count);
}

struct loading {
    struct rule_set *set;
    const char *setting;
};

static void load(struct job *job, void *context) {
    struct loading *loading = context;
    rule_set_load_all(job, loading->set, loading->setting);
    rule_set_load_substitutes(job, loading->set, module_file_load);
}

struct rules *rules_load(const char *setting, const struct log *log) {
    struct rules *rules = calloc(1, sizeof *rules);
    if (rules) {
        job_init(&rules->job, NULL);
        rules->set.limits_faults = true;
        rules->set.fault_limit = log->level >= LOG_LEVEL_WARN ? MAX_FAULTS_SHOWN : 0;
    }
    if (!rules || !job_try(&rules->job, load, &(struct loading){&rules->set, setting})) {
        log_warn(log, "no rule applies, because memory ran out while reading them");
        rules_free(rules);
        return NULL;
    }
    for (uint32_t i = 0; i < rules->set.faults.count; i++)
        log_warn(log, "%s", rules->set.faults.items[i]);
    if (rules->set.has_unkept_faults)
        log_warn(log, "there are more faults; 'vkhone rules check' shows them all");
    if (rules->set.rules.count)
        return rules;
    rules_free(rules);
    return NULL;
}

void rules_free(struct rules *rules) {
    if (rules)
        job_finish(&rules->job);
    free(rules);
}
