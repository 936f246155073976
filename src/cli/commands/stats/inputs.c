/* Finds the shaders to compile, in files, folders and dump folders. */
#include "cli/commands/stats/study.h"

#include "cli/commands/stats/worker/interface.h"
#include "cli/support/console.h"
#include "cli/support/file_kind.h"
#include "cli/support/user_file.h"
#include "host/hash.h"
#include "host/standard_paths.h"
#include "host/text.h"
#include "os/path.h"

#include <stdlib.h>

/* One module on its way in. */
struct intake {
    struct study *study;
    const char *file, *source;
    string_vector uses; /* the paths of the dump's records of how pipelines used it */
    struct file_contents contents;
};

static void add_failure(struct study *study, const char *file, const char *error) {
    error = job_string(study->job, error);
    VECTOR_PUSH(study->job, study->subjects,
                (struct subject){.file = file,
                                 .title = printable(study->job, file),
                                 .builds = {{.error = error}, {.error = error}}});
}

static void add_subject(const struct intake *intake, const struct entry_point *entry, const char *distinction,
                        const char *specialization) {
    struct job *job = intake->study->job;
    struct subject subject = {
        .file = intake->file,
        .title = printable(job, distinction ? job_printf(job, "%s (%s)", intake->file, distinction)
                                            : intake->file),
        .source = entry->stage ? intake->source : NULL,
        .entry_point = job_string(job, entry->name),
        .stage_name = entry->stage_name,
        .stage = entry->stage,
        .specialization = specialization,
    };
    if (!entry->stage)
        subject.builds[SIDE_A].error = subject.builds[SIDE_B].error =
            job_printf(job, "vkhone stats does not build %s shaders", entry->stage_name);
    VECTOR_PUSH(job, intake->study->subjects, subject);
}

static const struct entry_point *entry_point_of_use(const entry_point_vector *entries, const cJSON *use) {
    for (uint32_t i = 0; i < entries->count; i++) {
        const struct entry_point *entry = &entries->items[i];
        if (field_is(use, "entry_point", entry->name) &&
            (!entry->stage || entry->stage == field_number(use, "stage")))
            return entry;
    }
    return NULL;
}

static void add_use(const struct intake *intake, const entry_point_vector *entries, const char *path) {
    struct job *job = intake->study->job;
    char *text = NULL;
    int error = text_read_file(path, &text);
    cJSON *use = error ? NULL : cJSON_Parse(job_adopt_string(job, text));
    const cJSON *values = cJSON_GetObjectItem(use, "specialization");
    const struct entry_point *entry = entry_point_of_use(entries, use);
    const char *variant = path_name(path) + HASH_DIGITS + 1;
    if (entry && cJSON_IsArray(values))
        add_subject(intake, entry, job_printf(job, "%.*s", (int)strcspn(variant, "."), variant),
                    job_adopt_string(job, cJSON_PrintUnformatted(values)));
    else
        add_failure(intake->study, path,
                    error ? error_text(error)
                          : "it does not give specialization values for an entry point of its module");
    cJSON_Delete(use);
}

/* The module's own job ends with it, so that a large folder does not stay in memory. */
static void add_subjects(struct job *job, void *context) {
    const struct intake *intake = context;
    struct spv_module module = spv_open(job, intake->contents.bytes, intake->contents.size);
    entry_point_vector entries = entry_points_of(job, &module);
    if (!entries.count)
        job_fail(job, VKHONE_MALFORMED, "it has no entry point");
    for (uint32_t i = 0; i < intake->uses.count; i++)
        add_use(intake, &entries, intake->uses.items[i]);
    for (uint32_t i = 0; !intake->uses.count && i < entries.count; i++) {
        const struct entry_point *entry = &entries.items[i];
        add_subject(intake, entry,
                    entries.count > 1 ? job_printf(job, "%s %s", entry->stage_name, entry->name) : NULL,
                    "[]");
    }
}

static bool is_dumped(const char *name) {
    return strspn(name, "0123456789abcdef") == HASH_DIGITS;
}

/* `neighbours` are the names in the file's folder. */
static void add_module(struct study *study, const char *file, const char *source,
                       const string_vector *neighbours) {
    struct intake intake = {.study = study, .file = file, .source = source};
    const char *name = path_name(file);
    bool is_original = is_dumped(name) && strcmp(name + HASH_DIGITS, ".spv") == 0;
    for (uint32_t i = 0; is_original && i < neighbours->count; i++) {
        const char *other = neighbours->items[i];
        if (strncmp(other, name, HASH_DIGITS) == 0 && string_matches_glob(other + HASH_DIGITS, "-*.json"))
            VECTOR_PUSH(study->job, intake.uses,
                        job_printf(study->job, "%.*s%s", (int)(name - file), file, other));
    }
    int error = file_read(source, SPV_MAX_BYTES, &intake.contents);
    const char *trouble =
        error ? error_text(error) : file_kind_mistaken(intake.contents.bytes, intake.contents.size);
    struct job job;
    job_init(&job, NULL);
    if (trouble || !job_try(&job, add_subjects, &intake))
        add_failure(study, file, trouble ? trouble : job.reason);
    job_finish(&job);
    free(intake.contents.bytes);
}

static bool is_listed(const string_vector *folders, uint32_t count, const char *folder) {
    for (uint32_t i = 0; i < count; i++)
        if (file_is_same(folders->items[i], folder))
            return true;
    return false;
}

static void add_tree(struct study *study, const char *top) {
    struct job *job = study->job;
    string_vector folders = {0};
    VECTOR_PUSH(job, folders, top);
    for (uint32_t next = 0; next < folders.count; next++) {
        const char *folder = folders.items[next];
        struct file_status status;
        (void)file_examine_link(folder, &status);
        if (status.kind != FILE_KIND_FOLDER &&
            is_listed(&folders, next, folder)) /* a link may lead in a circle */
            continue;
        string_vector names = {0};
        int error = job_list_folder(job, folder, &names);
        if (error)
            add_failure(study, folder, error_text(error));
        for (uint32_t i = 0; i < names.count; i++) {
            const char *name = names.items[i];
            const char *path = job_printf(job, "%s%s%s", folder, *path_name(folder) ? "/" : "", name);
            bool is_output = is_dumped(name) && string_matches_glob(name, "*.out.spv");
            (void)file_examine(path, &status);
            if (name[0] != '.' && status.kind == FILE_KIND_FOLDER)
                VECTOR_PUSH(job, folders, path);
            else if (name[0] != '.' && string_matches_glob(name, "*.spv") && !is_output)
                add_module(study, path, path, &names);
        }
    }
}

/* What can be read only once is copied for the workers. */
static bool add_stream(struct study *study, const char *path) {
    const char *copy = job_printf(study->job, "%s/input-%u.spv", study->scratch, study->subjects.count);
    struct file_contents contents;
    if (!user_file_read(path, &contents))
        return false;
    bool copied = user_file_write(copy, contents.bytes, contents.size);
    free(contents.bytes);
    if (copied)
        add_module(study, path, copy, &(string_vector){0});
    return copied;
}

bool study_add_path(struct study *study, const char *path) {
    struct file_status status;
    (void)file_examine(path, &status);
    if (status.kind == FILE_KIND_OTHER || strcmp(path, "-") == 0)
        return add_stream(study, path);
    uint32_t count = study->subjects.count;
    if (status.kind == FILE_KIND_FOLDER) {
        add_tree(study, path);
    } else {
        string_vector neighbours = {0};
        const char *name = path_name(path);
        if (is_dumped(name))
            (void)job_list_folder(study->job, job_printf(study->job, "%.*s.", (int)(name - path), path),
                                  &neighbours);
        add_module(study, path, path, &neighbours);
    }
    if (study->subjects.count == count)
        say_error("%s holds no .spv file", path);
    return study->subjects.count > count;
}
