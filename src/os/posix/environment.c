#include "os/environment.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

bool environment_is_trusted(void) {
    return !getauxval(AT_SECURE);
}

const char *environment_get(const char *name) {
    return secure_getenv(name);
}

bool environment_has(const char *name) {
    return getenv(name) != NULL;
}

int environment_names(const char *prefix, struct string_list *names) {
    *names = (struct string_list){0};
    size_t prefix_length = strlen(prefix);
    int error = 0;
    for (char *const *variable = environ; !error && variable && *variable; variable++)
        if (strncmp(*variable, prefix, prefix_length) == 0)
            error = string_list_add(names, string_copy_start(*variable, strcspn(*variable, "=")));
    if (error)
        string_list_free(names);
    return error;
}
