/* The workarounds as the tests see them. They come from the library's table, so a new one joins by itself. */
#pragma once

#include "vkhone.h"

#include <stdbool.h>

struct test_workaround {
    const char *name;
    const char *item; /* for a pass list: the name, with an argument if it needs one */
    bool is_exact;    /* it must leave every defined result as it is */
};

/* Gets the workaround with this index. Returns false past the last. */
bool test_workaround(size_t index, struct test_workaround *workaround);

/* Continues a pass list that is not empty with every workaround, or with the exact ones. */
void test_workarounds_append(char *list, size_t capacity, bool only_exact);
