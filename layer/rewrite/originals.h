/*
 * Copies of the application's code, for the pipelines that are made of a module later. Safe on any thread.
 *
 * One from which pipelines get code of their own lives as long as its module. Any other is a *spare*, which
 * serves only if the driver rejects a pipeline. Of those, the most recently used are kept, up to a size.
 */
#pragma once

#include "os/lock.h"

#include <stdatomic.h>
#include <stddef.h>

enum {
    SPARE_ORIGINALS_SIZE = 16 << 20
};

struct shader;
struct original;

/* Starts zeroed. */
struct originals {
    struct mutex lock;
    struct original *newest_spare, *oldest_spare;
    size_t spare_size;
    size_t size, peak_size; /* of all; the peak is that since memory was last given back */
};

/* Takes the shader over, and copies its code. `*owner` leads to the copy until that is dropped. */
void originals_keep(struct originals *originals, struct original **owner, struct shader *shader,
                    bool is_spare);
void originals_drop(struct originals *originals, struct original **owner);

/* Returns NULL if there is no copy. The shader stays valid until it is given back. */
const struct shader *originals_borrow(struct originals *originals, struct original *const *owner);
void original_give_back(const struct shader *shader);
