/* Finds the float arithmetic whose results can reach chosen variables, and forbids fast math in it. */
#pragma once

#include "workaround/rewrite.h"

enum {
    PATH_MAX_STEPS = 12
};

/* A step that stands for any element, component or column. */
#define PATH_ANY UINT32_MAX

/*
 * A part of a value or variable: the indices that lead to it, outermost first. The empty path is the whole.
 * Steps beyond the limit are dropped, which only makes the part larger.
 */
struct path {
    uint32_t length;
    uint32_t steps[PATH_MAX_STEPS];
};

static inline struct path path_append(struct path path, uint32_t step) {
    if (path.length < PATH_MAX_STEPS)
        path.steps[path.length++] = step;
    return path;
}

/* The part `path` of a value, or of what a pointer points to. */
struct seed {
    uint32_t id;
    struct path path;
};

typedef VECTOR(struct seed) seed_vector;

void make_precise(struct workaround *workaround, const seed_vector *seeds);

/* ---- seeds.c ---- */

/* Each adds what it finds to `seeds`. */
void find_built_in_seeds(const struct edit *edit, uint32_t built_in, seed_vector *seeds);
void find_seeds(const struct edit *edit, const char *text, seed_vector *seeds);

/* Lists what could be a seed, as far as it fits. Those that begin like `text` come first. */
void list_seeds(const struct edit *edit, const char *text, char *list, size_t capacity);
