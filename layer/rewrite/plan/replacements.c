#include "rewrite/plan/replacements.h"

#include "core/records.h"
#include "os/file.h"
#include "os/lock.h"
#include "os/strings.h"
#include "rewrite/rewrite.h"
#include "rules/modules/replace_dir.h"

#include <stdlib.h>

enum {
    MAX_HASHES_KEPT = 100000 /* a program may make shaders without end */
};

struct replacements {
    struct replacements *next;
    const struct device *device;
    const char *folder;
    replace_dir files;

    struct mutex lock; /* of the rest */
    struct job job;
    struct hash_text *claims; /* for each file, the first shader that had its prefix */
    string_vector hashes;
};

static void read_folder(struct job *job, void *context) {
    struct replacements *replacements = context;
    (void)replace_dir_read(job, replacements->folder, &replacements->files); /* salt.c has warned */
    replacements->claims = JOB_NEW(job, struct hash_text, replacements->files.count + 1);
}

struct replacements *replacements_open(struct rewriter *rewriter, const char *folder) {
    struct replacements *replacements = folder ? calloc(1, sizeof *replacements) : NULL;
    if (!replacements)
        return NULL;
    *replacements = (struct replacements){rewriter->replacements, rewriter->device, .folder = folder};
    job_init(&replacements->job, NULL);
    if (!job_try(&replacements->job, read_folder, replacements))
        replacements->files.count = 0;
    return rewriter->replacements = replacements;
}

struct sighting {
    struct replacements *replacements;
    const char *hash;
};

static void keep_hash(struct job *job, void *context) {
    const struct sighting *sighting = context;
    const char *copy = job_string(job, sighting->hash);
    VECTOR_PUSH(job, sighting->replacements->hashes, copy);
}

char *replacements_find(struct replacements *replacements, struct hash hash, struct buffer *warnings) {
    if (!replacements)
        return NULL;
    struct hash_text name = hash_text(hash), owner = name;
    const struct replacement_file *file = replace_dir_find(&replacements->files, name.digits);
    mutex_lock(&replacements->lock);
    struct hash_text *claim = file ? &replacements->claims[file - replacements->files.items] : &owner;
    if (replacements->files.count && (!*claim->digits || replacements->hashes.count < MAX_HASHES_KEPT))
        (void)job_try(&replacements->job, keep_hash, &(struct sighting){replacements, name.digits});
    if (!*claim->digits)
        *claim = name;
    owner = *claim;
    mutex_unlock(&replacements->lock);

    if (strcmp(owner.digits, name.digits) != 0) {
        buffer_printf(warnings, "the replacement %s is refused: its name is also a prefix of %s\n",
                      file->path, owner.digits);
        return NULL;
    }
    /* A file with the whole hash may also come while the program runs. */
    char *path =
        file ? string_copy(file->path) : string_printf("%s/%s.spv", replacements->folder, name.digits);
    if (!path || file_exists(path))
        return path;
    free(path);
    return NULL;
}

static void warn_of_misses(struct job *job, void *context) {
    const struct replacements *replacements = context;
    string_vector messages = replace_dir_misses(job, &replacements->files, replacements->hashes);
    for (uint32_t i = 0; i < messages.count; i++)
        log_warn(&replacements->device->instance->settings.log, "%s", messages.items[i]);
}

void replacements_warn_of_misses(struct rewriter *rewriter) {
    if (rewriter->device->instance->run_report)
        return; /* the command line sees the shaders of every device and process */
    for (struct replacements *each = rewriter->replacements; each; each = each->next) {
        if (!mutex_lock_within(&each->lock, 1)) /* the process may be ending on the thread that holds it */
            continue;
        try_or_warn(rewriter->device, "cannot check the replacements", warn_of_misses, each);
        mutex_unlock(&each->lock);
    }
}

void replacements_finish(struct rewriter *rewriter) {
    for (struct replacements *each; (each = rewriter->replacements);) {
        rewriter->replacements = each->next;
        job_finish(&each->job);
        free(each);
    }
}
