#include "os/library.h"

#include <dlfcn.h>
#include <stddef.h>

struct library *library_load(const char *name, const char **reason) {
    struct library *library = dlopen(name, RTLD_NOW);
    *reason = library ? NULL : dlerror();
    return library;
}

library_function library_find(struct library *library, const char *name) {
    return (library_function)dlsym(library, name);
}
