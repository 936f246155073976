#include "os/environment.h"

#include "os/lock.h"
#include "os/windows/convert.h"

#include <string.h>

/* Windows has no program that runs with other rights than those of the user who agreed to start it. */
bool environment_is_trusted(void) {
    return true;
}

/* Callers do not free a value, so each one that was ever asked for is kept, once. Takes over `value`. */
static const char *kept(char *value) {
    static struct mutex mutex;
    static struct string_list values;
    mutex_lock(&mutex);
    size_t i = 0;
    while (i < values.count && strcmp(values.items[i], value) != 0)
        i++;
    if (i < values.count)
        free(value);
    else
        (void)string_list_add(&values, value);
    const char *found = i < values.count ? values.items[i] : NULL;
    mutex_unlock(&mutex);
    return found;
}

const char *environment_get(const char *name) {
    wchar_t *key = wide_text(name);
    DWORD size = key ? GetEnvironmentVariableW(key, NULL, 0) : 0;
    wchar_t *wide = size ? calloc(size, sizeof *wide) : NULL;
    char *value = wide && GetEnvironmentVariableW(key, wide, size) < size ? narrow_text(wide) : NULL;
    free(wide);
    free(key);
    return value ? kept(value) : NULL;
}

bool environment_has(const char *name) {
    return environment_get(name) != NULL;
}

int environment_names(const char *prefix, struct string_list *names) {
    *names = (struct string_list){0};
    wchar_t *block = GetEnvironmentStringsW();
    int error = block ? 0 : ENOMEM;
    for (const wchar_t *wide = block; !error && *wide; wide += wcslen(wide) + 1) {
        char *variable = narrow_text(wide);
        if (!variable)
            error = ENOMEM;
        else if (strncmp(variable, prefix, strlen(prefix)) == 0)
            error = string_list_add(names, string_copy_start(variable, strcspn(variable, "=")));
        free(variable);
    }
    FreeEnvironmentStringsW(block);
    if (error)
        string_list_free(names);
    return error;
}
