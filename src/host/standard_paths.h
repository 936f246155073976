/* The lists of paths and names that src/os makes, in a job's memory. */
#pragma once

#include "host/job_text.h"
#include "os/path.h"

/* Moves a list from the heap into the job, and frees it whatever happens. `error` is that of making it. */
string_vector job_adopt_list(struct job *job, struct string_list *list, int error);

/* As paths_in_standard_folders. */
string_vector standard_paths(struct job *job, const char *name);

/* As folder_list. */
int job_list_folder(struct job *job, const char *path, string_vector *names);
