#include "host/standard_paths.h"

#include "os/folder.h"

#include <errno.h>

struct adoption {
    const struct string_list *list;
    string_vector strings;
};

static void copy_strings(struct job *job, void *context) {
    struct adoption *adoption = context;
    for (size_t i = 0; i < adoption->list->count; i++)
        VECTOR_PUSH(job, adoption->strings, job_string(job, adoption->list->items[i]));
}

string_vector job_adopt_list(struct job *job, struct string_list *list, int error) {
    struct adoption adoption = {.list = list};
    bool copied = error != ENOMEM && job_try(job, copy_strings, &adoption);
    string_list_free(list);
    if (!copied)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    return adoption.strings;
}

string_vector standard_paths(struct job *job, const char *name) {
    struct string_list paths;
    int error = paths_in_standard_folders(name, &paths);
    return job_adopt_list(job, &paths, error);
}

int job_list_folder(struct job *job, const char *path, string_vector *names) {
    struct string_list list;
    int error = folder_list(path, &list);
    *names = job_adopt_list(job, &list, error);
    return error;
}
