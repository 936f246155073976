/* Folders. Functions give 0 or an errno value. */
#pragma once

#include "os/file.h"
#include "os/strings.h"

/* The names in a folder, without "." and "..", in strcmp's order. After a failure the list is empty. */
int folder_list(const char *path, struct string_list *names);

/*
 * Gives `visit` the names, in no order, until it returns false. It starts at `*position`, where 0 is the
 * beginning, and leaves there where to go on, or 0 at the end. If names are removed, others may be missed.
 */
int folder_visit(const char *path, uint64_t *position, bool (*visit)(void *context, const char *name),
                 void *context);

/* Makes the folder and those above it. It is no error if it exists. */
int folder_make(const char *path, enum file_privacy privacy);

/* The variable that says where temporary files go. */
extern const char temporary_folder_variable[];

/* Makes a new private folder among the temporary files. The caller frees the path. */
int folder_make_temporary(char **path);

/* Removes a folder and the files in it, but no folder inside it. */
int folder_remove(const char *path);
