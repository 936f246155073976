/*
 * How paths are spelled, and where the system keeps things. '/' joins names on every system, but only these
 * functions can take a path apart. A new string is for the caller to free, and NULL without memory.
 */
#pragma once

#include "os/strings.h"

/* What stands between the paths of a list, in a setting or a variable. One character. */
extern const char path_list_separator[];

/* The path as an item of such a list: itself, unless it holds the separator. */
char *path_list_item(const char *path);

/* Cuts the next path off a list, and skips empty items. Returns NULL at the end. */
char *path_list_cut(char **rest);

bool path_is_absolute(const char *path);

/* The part of the path that follows its folder. */
const char *path_name(const char *path);

char *path_join(const char *folder, const char *name);

/* Expands a leading "~/" and prefixes the working folder. */
char *path_absolute(const char *path);

enum user_folder {
    USER_FOLDER_CACHE,
    USER_FOLDER_DATA,
    USER_FOLDER_CONFIGURATION,
};

/* Also NULL if the user has no home. */
char *path_in_user_folder(enum user_folder folder, const char *name);

/*
 * `name` inside each folder where programs keep their data and configuration, from the system's data to the
 * user's configuration. They need not exist. Returns 0, or ENOMEM and an empty list.
 */
int paths_in_standard_folders(const char *name, struct string_list *paths);

/*
 * Steam's container and Flatpak bring a /usr and an /etc of their own, and show the system's under this
 * folder. NULL on a system that has no such containers.
 */
extern const char *const path_of_host;

/* What an unset XDG_DATA_DIRS stands for. */
#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"
