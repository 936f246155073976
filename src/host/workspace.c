#include "host/workspace.h"

#include <stdbool.h>
#include <stdlib.h>

/* A job reserves more than the first at its start. The second bounds what stays resident between jobs. */
enum {
    MIN_LOAN = 512 << 10,
    MAX_LOAN = 4 << 20,
};

/* Doubling keeps a series of growing jobs from moving the block each time. */
static void grow(struct workspace *workspace, size_t size) {
    free(atomic_exchange(&workspace->block, NULL));
    size_t doubled = 2 * workspace->size < MAX_LOAN ? 2 * workspace->size : MAX_LOAN;
    size = size > doubled ? size : doubled;
    void *block = malloc(size);
    workspace->size = block ? size : 0;
    workspace->block = block;
}

static void *allocate(void *user, size_t size) {
    struct workspace *workspace = user;
    if (size < MIN_LOAN || size > MAX_LOAN || atomic_exchange(&workspace->is_lent, true))
        return malloc(size);
    if (size > workspace->size)
        grow(workspace, size);
    void *block = workspace->block;
    if (!block)
        workspace->is_lent = false;
    return block;
}

static void release(void *user, void *block) {
    struct workspace *workspace = user;
    if (block == workspace->block)
        workspace->is_lent = false;
    else
        free(block);
}

vkhone_allocator workspace_allocator(struct workspace *workspace) {
    return (vkhone_allocator){allocate, release, workspace};
}

void workspace_finish(struct workspace *workspace) {
    free(workspace->block);
}
