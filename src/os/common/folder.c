#include "os/folder.h"

#include "os/common/system.h"
#include "os/path.h"

#include <stdlib.h>
#include <string.h>

struct listing {
    struct string_list *names;
    int error;
};

static bool add_name(void *context, const char *name) {
    struct listing *listing = context;
    listing->error = string_list_add(listing->names, string_copy(name));
    return !listing->error;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

int folder_list(const char *path, struct string_list *names) {
    *names = (struct string_list){0};
    struct listing listing = {names, 0};
    int error = folder_visit(path, &(uint64_t){0}, add_name, &listing);
    error = error ? error : listing.error;
    if (error)
        string_list_free(names);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return error;
}

int folder_remove(const char *path) {
    struct string_list names;
    int error = folder_list(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *file = path_join(path, names.items[i]);
        if (file)
            (void)file_remove(file); /* a failure shows when the folder is not empty */
        free(file);
    }
    string_list_free(&names);
    return error ? error : system_remove_empty_folder(path);
}
