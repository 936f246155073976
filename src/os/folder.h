/* Folders. Functions give 0 or an errno value. */
#pragma once

#include "os/file.h"
#include "os/strings.h"

/* The names in a folder, without "." and "..", in strcmp's order. After a failure the list is empty. */
int folder_list(const char *path, struct string_list *names);

/* Makes the folder and those above it. It is no error if it exists. */
int folder_make(const char *path, enum file_privacy privacy);

/* Makes a new private folder among the temporary files. The caller frees the path. */
int folder_make_temporary(char **path);

/* Removes a folder and the files in it, but no folder inside it. */
int folder_remove(const char *path);
