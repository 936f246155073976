/* The tests with which a function starts, such as `if (id >= count) return;`. */
#pragma once

#include "ir/globals.h"

enum {
    MAX_EARLY_EXITS = 4
};

struct early_exit {
    uint32_t position; /* of its `if` */
    bool leaves_on;    /* the value of its condition */
};

struct early_exits {
    uint32_t count;
    struct early_exit items[MAX_EARLY_EXITS];
};

/*
 * Up to the last of these, a function only computes and reads, and looks at no other invocation. Those that
 * leave never meet the others again. So the tests can be made first, and each side can then start from the
 * top.
 */
struct early_exits early_exits_find(const struct ir_body *body);

/* Makes a copy of that body pass the first `passed` tests, and leave at the next if there is one. */
void early_exits_decide(struct ir_module *module, const struct early_exits *exits, uint32_t passed,
                        struct ir_body *copy);
