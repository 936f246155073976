/* Linked into a copy of the layer, whose allocations it fails when the test driver's counter says so. */
#include "driver.h"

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
