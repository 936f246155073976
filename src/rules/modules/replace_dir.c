#include "rules/modules/replace_dir.h"

#include "base/spelling.h"
#include "host/standard_paths.h"
#include "os/path.h"
#include "rules/modules/module_file.h"

#include <stdlib.h>

enum {
    MIN_DIGITS = 4,
    MAX_MISSES_SHOWN = 20,
};

/* A source that lies beside a module is the one being edited, if it can be used. */
enum rank {
    UNCOMPILED_SOURCE,
    MODULE,
    COMPILED_SOURCE,
};

static enum rank rank_of(struct job *job, const char *path) {
    struct file_contents module;
    if (!source_language(path))
        return MODULE;
    return module_file_load(job, path, ROLE_SHADER, &module) ? UNCOMPILED_SOURCE : COMPILED_SOURCE;
}

static struct hash_text prefix_of(const char *name) {
    struct hash_text prefix = {{0}};
    size_t length = strspn(name, "0123456789abcdefABCDEF");
    for (size_t i = 0; length >= MIN_DIGITS && length <= HASH_DIGITS && name[length] == '.' && i < length;
         i++)
        prefix.digits[i] = (char)(name[i] >= 'A' && name[i] <= 'F' ? name[i] - 'A' + 'a' : name[i]);
    return prefix;
}

/* Compilers name their output x.frag.spv, but x.out.spv and x.old.spv are not meant to be used. */
static bool may_be_replacement(struct job *job, const char *name) {
    if (*name == '.')
        return false;
    if (source_language(name)) /* one with no hash and no stage may be a file to include */
        return *prefix_of(name).digits || source_stage(name);
    if (!string_matches_glob(name, "*.spv"))
        return false;
    const char *stem = job_printf(job, "%.*s", (int)(strlen(name) - strlen(".spv")), name);
    return !strchr(stem, '.') || source_language(stem);
}

/* Editors on Windows add ".txt" unseen. Such a file gets no prefix, and so a warning that shows its name. */
static bool is_source_saved_as_text(struct job *job, const char *name) {
    return *prefix_of(name).digits && string_matches_glob(name, "*.txt") &&
           source_language(job_printf(job, "%.*s", (int)(strlen(name) - strlen(".txt")), name));
}

static int compare_files(const void *left, const void *right) {
    const struct replacement_file *a = left, *b = right;
    int order = strcmp(a->prefix.digits, b->prefix.digits);
    return order ? order : a->rank != b->rank ? (int)b->rank - (int)a->rank : strcmp(a->path, b->path);
}

int replace_dir_read(struct job *job, const char *folder, replace_dir *files) {
    string_vector names;
    int error = job_list_folder(job, folder, &names);
    *files = (replace_dir){0};
    for (uint32_t i = 0; i < names.count; i++) {
        bool is_misnamed = is_source_saved_as_text(job, names.items[i]);
        if (!is_misnamed && !may_be_replacement(job, names.items[i]))
            continue;
        const char *path = job_printf(job, "%s/%s", folder, names.items[i]);
        struct replacement_file file = {path, prefix_of(is_misnamed ? "" : names.items[i]),
                                        rank_of(job, path)};
        VECTOR_PUSH(job, *files, file);
    }
    if (files->count)
        qsort(files->items, files->count, sizeof *files->items, compare_files);
    return error;
}

/* The index of the first file whose prefix is not before the first `length` digits. */
static uint32_t first_from(const replace_dir *files, const char *hash, size_t length) {
    uint32_t first = 0;
    for (uint32_t end = files->count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (strncmp(files->items[middle].prefix.digits, hash, length) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

const struct replacement_file *replace_dir_find(const replace_dir *files, const char *hash) {
    for (size_t length = string_length_up_to(hash, HASH_DIGITS); length >= MIN_DIGITS; length--) {
        uint32_t index = first_from(files, hash, length);
        const char *digits = index < files->count ? files->items[index].prefix.digits : "";
        if (strlen(digits) == length && strncmp(digits, hash, length) == 0)
            return &files->items[index];
    }
    return NULL;
}

/* A name with no proper prefix may be one with a slip in it. */
static const char *nearest_hash(const struct replacement_file *file, string_vector hashes) {
    const char *name = path_name(file->path), *nearest = NULL;
    struct spelling_guess guess = {.word = name, .length = strcspn(name, ".")};
    for (uint32_t i = 0; i < hashes.count; i++) {
        struct hash_text start = {{0}};
        size_t length =
            string_length_up_to(hashes.items[i], guess.length < HASH_DIGITS ? guess.length : HASH_DIGITS);
        memcpy(start.digits, hashes.items[i], length);
        size_t distance = guess.distance;
        spelling_consider(&guess, start.digits);
        nearest = !nearest || guess.distance < distance ? hashes.items[i] : nearest;
    }
    return nearest;
}

string_vector replace_dir_misses(struct job *job, const replace_dir *files, string_vector hashes) {
    string_vector messages = {0};
    struct match {
        const char *first, *other;
    } *matches = JOB_NEW(job, struct match, files->count + 1);
    for (uint32_t i = 0; i < hashes.count; i++) {
        const struct replacement_file *file = replace_dir_find(files, hashes.items[i]);
        struct match *match = &matches[file ? (uint32_t)(file - files->items) : files->count];
        if (!match->first)
            match->first = hashes.items[i];
        else if (strcmp(match->first, hashes.items[i]) != 0)
            match->other = hashes.items[i];
    }
    uint32_t unshown = 0;
    for (uint32_t i = 0; hashes.count && i < files->count; i++) {
        const struct replacement_file *file = &files->items[i];
        bool is_outranked =
            i && *file->prefix.digits && strcmp(file[-1].prefix.digits, file->prefix.digits) == 0;
        if (is_outranked || (matches[i].first && !matches[i].other))
            continue;
        const char *message = NULL;
        if (messages.count == MAX_MISSES_SHOWN)
            unshown++;
        else if (matches[i].other)
            message = job_printf(job, "the name of %s is a prefix of both %s and %s; give more digits",
                                 file->path, matches[i].first, matches[i].other);
        else
            message = job_printf(job, "%s replaced no shader; the nearest hash is %s", file->path,
                                 nearest_hash(file, hashes));
        if (message)
            VECTOR_PUSH(job, messages, message);
    }
    const char *rest = job_printf(job, "so it is with %u more files in that folder", unshown);
    if (unshown)
        VECTOR_PUSH(job, messages, rest);
    return messages;
}
