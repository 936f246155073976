#include "support/workarounds.h"

#include "base/job.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A workaround needs a row only if it takes an argument, or changes results on purpose. */
static const struct test_workaround exceptions[] = {
    {"bound-loops", "bound-loops=1000000", .is_exact = true},
    {"clamp-frag-depth", "clamp-frag-depth", .is_exact = false},
    {"clamp-tessellation", "clamp-tessellation=2", .is_exact = false},
    {"explicit-lod", "explicit-lod", .is_exact = false},
    {"float-controls", "float-controls=RoundingModeRTE16+DenormPreserve32", .is_exact = false},
    {"loop-hint", "loop-hint=dont-unroll", .is_exact = true},
    {"precise", "precise=Position+location:0", .is_exact = true},
    {"reduce-trig-range", "reduce-trig-range", .is_exact = false},
    {"tint", "tint", .is_exact = false},
    {"workgroup-barriers", "workgroup-barriers", .is_exact = false},
    {"zero-nan-outputs", "zero-nan-outputs", .is_exact = false},
};

static struct test_workaround describe(const vkhone_pass_info *pass) {
    for (size_t i = 0; i < COUNT_OF(exceptions); i++)
        if (strcmp(exceptions[i].name, pass->name) == 0)
            return exceptions[i];
    if (pass->flags & VKHONE_PASS_NEEDS_ARGUMENT)
        errx(EXIT_FAILURE, "give %s an argument in tests/support/workarounds.c", pass->name);
    return (struct test_workaround){pass->name, pass->name, .is_exact = true};
}

bool test_workaround(size_t index, struct test_workaround *workaround) {
    const vkhone_pass_info *pass;
    for (size_t i = 0; (pass = vkhone_pass(i)); i++) {
        if (pass->flags & VKHONE_PASS_WORKAROUND && index-- == 0) {
            *workaround = describe(pass);
            return true;
        }
    }
    return false;
}

void test_workarounds_append(char *list, size_t capacity, bool only_exact) {
    struct test_workaround workaround;
    for (size_t i = 0; test_workaround(i, &workaround); i++) {
        size_t length = strlen(list);
        if ((workaround.is_exact || !only_exact) &&
            (size_t)snprintf(list + length, capacity - length, ",%s", workaround.item) >= capacity - length)
            errx(EXIT_FAILURE, "the list of workarounds is too long");
    }
}
