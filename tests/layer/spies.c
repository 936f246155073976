/* Linked into a copy of the layer: fails an allocation when the test driver says so, and counts parses. */
#include "driver.h"
#include "vkhone.h"

#include <errno.h>
#include <stdarg.h>

static bool must_fail(void) {
    bool fails = test_driver.allocations_until_failure > 0 && --test_driver.allocations_until_failure == 0;
    if (fails)
        errno = ENOMEM;
    return fails;
}

#define WRAP(type, name, parameters, arguments, failure)                                                     \
    type __real_##name parameters, __wrap_##name parameters;                                                 \
    type __wrap_##name parameters {                                                                          \
        return must_fail() ? (failure) : __real_##name arguments;                                            \
    }

typedef void *block;
WRAP(block, malloc, (size_t size), (size), NULL)
WRAP(block, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(block, realloc, (block old, size_t size), (old, size), NULL)
WRAP(block, reallocarray, (block old, size_t count, size_t size), (old, count, size), NULL)
WRAP(block, strdup, (const char *text), (text), NULL)
WRAP(block, strndup, (const char *text, size_t length), (text, length), NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list list), (text, format, list), -1)

__typeof__(vkhone_module_create) __real_vkhone_module_create, __wrap_vkhone_module_create;
vkhone_module *__wrap_vkhone_module_create(const void *code, size_t size, const vkhone_allocator *allocator) {
    vkhone_module *module = __real_vkhone_module_create(code, size, allocator);
    test_driver.parses++;
    test_driver.live_parses += module != NULL;
    return module;
}

__typeof__(vkhone_module_destroy) __real_vkhone_module_destroy, __wrap_vkhone_module_destroy;
void __wrap_vkhone_module_destroy(vkhone_module *module) {
    test_driver.live_parses -= module != NULL;
    __real_vkhone_module_destroy(module);
}
