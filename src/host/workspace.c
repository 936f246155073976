#include "host/workspace.h"

#include <stdbool.h>
#include <stdlib.h>

/* A job reserves more than the first at its start. The second bounds what stays resident between jobs. */
enum {
    MIN_LOAN = 512 << 10,
    MAX_LOAN = 4 << 20,
};

static void *allocate(void *user, size_t size) {
    struct workspace *workspace = user;
    if (size < MIN_LOAN || size > MAX_LOAN || atomic_exchange(&workspace->is_lent, true))
        return malloc(size);
    /* Pages that no job reaches cost nothing, where a block that grew would move to fresh ones. */
    if (!workspace->block)
        workspace->block = malloc(MAX_LOAN);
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
