/* Finds the rule files, and reads them in order. */
#include "host/file.h"
#include "host/job_text.h"
#include "host/standard_paths.h"
#include "host/text.h"
#include "rules/rule.h"
#include "rules/rules.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MAX_FAULTS_SHOWN = 50
};

struct rule_file {
    const char *path;
    dev_t device;
    ino_t inode;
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
        if (fnmatch(others[i], name, FNM_CASEFOLD) == 0)
            return false;
    return true;
}

static void add_file(struct job *job, file_vector *files, const char *path, const struct stat *status) {
    struct rule_file file = {path, status->st_dev, status->st_ino, files->count};
    VECTOR_PUSH(job, *files, file);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct listing {
    const char *folder;
    DIR *entries;
    string_vector paths;
};

static void list_entries(struct job *job, void *context) {
    struct listing *listing = context;
    for (const struct dirent *entry; (entry = readdir(listing->entries));)
        if (is_rule_file_name(entry->d_name))
            VECTOR_PUSH(job, listing->paths, job_printf(job, "%s/%s", listing->folder, entry->d_name));
}

/* Returns 0 or an errno value. */
static int add_folder(struct job *job, file_vector *files, const char *folder) {
    struct listing listing = {.folder = folder, .entries = opendir(folder)};
    if (!listing.entries)
        return errno;
    bool listed = job_try(job, list_entries, &listing);
    closedir(listing.entries);
    if (!listed)
        return ENOMEM;
    if (listing.paths.count)
        qsort(listing.paths.items, listing.paths.count, sizeof *listing.paths.items, compare_paths);
    for (uint32_t i = 0; i < listing.paths.count; i++) {
        struct stat status;
        if (stat(listing.paths.items[i], &status) == 0 && S_ISREG(status.st_mode))
            add_file(job, files, listing.paths.items[i], &status);
    }
    return 0;
}

static int compare_identities(const void *left, const void *right) {
    const struct rule_file *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

/* Takes the path from each file that comes again later. */
static void forget_repeats(struct job *job, file_vector *files) {
    struct rule_file *sorted = job_copy(job, files->items, files->count, sizeof *sorted);
    qsort(sorted, files->count, sizeof *sorted, compare_identities);
    for (uint32_t i = 1; i < files->count; i++)
        if (sorted[i - 1].device == sorted[i].device && sorted[i - 1].inode == sorted[i].inode)
            files->items[sorted[i - 1].place].path = NULL;
}

void rule_set_load(struct job *job, struct rule_set *set, const char *const *paths, uint32_t count) {
    file_vector files = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct stat status;
        int error = stat(paths[i], &status) == 0 ? 0 : errno;
        if (!error && S_ISDIR(status.st_mode))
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

void rule_set_load_all(struct job *job, struct rule_set *set, const char *setting) {
    string_vector standard = standard_paths(job, "vkhone/rules.d");
    string_vector paths = {0};
    for (uint32_t i = 0; i < standard.count; i++) {
        struct stat status;
        if (stat(standard.items[i], &status) == 0)
            VECTOR_PUSH(job, paths, standard.items[i]);
    }
    char *list = setting ? job_string(job, setting) : NULL;
    for (const char *path; (path = strsep(&list, ":"));)
        if (*path)
            VECTOR_PUSH(job, paths, path);
    rule_set_load(job, set, paths.items, paths.count);
}

struct loading {
    struct rule_set *set;
    const char *setting;
};

static void load(struct job *job, void *context) {
    struct loading *loading = context;
    rule_set_load_all(job, loading->set, loading->setting);
}

struct rules *rules_load(const char *setting, const struct log *log) {
    struct rules *rules = calloc(1, sizeof *rules);
    if (rules)
        job_init(&rules->job, NULL);
    if (!rules || !job_try(&rules->job, load, &(struct loading){&rules->set, setting})) {
        log_warn(log, "no rule applies, because memory ran out while reading them");
        rules_free(rules);
        return NULL;
    }
    uint32_t fault_count = rules->set.faults.count;
    for (uint32_t i = 0; i < fault_count && i < MAX_FAULTS_SHOWN; i++)
        log_warn(log, "%s", rules->set.faults.items[i]);
    if (fault_count > MAX_FAULTS_SHOWN)
        log_warn(log, "'vkhone rules check' shows the other %u faults", fault_count - MAX_FAULTS_SHOWN);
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

struct hash rules_fingerprint(const struct rules *rules) {
    return rules ? rules->set.fingerprint : (struct hash){0};
}
