#include "rewrite/originals.h"

#include "os/self.h"
#include "rewrite/shader.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Freed copies leave holes in the heap, which stay resident. So many bytes of them are worth a call. */
    RETURNED_AT_ONCE = 8 << 20
};

struct original {
    struct shader shader;
    atomic_uint references; /* the owner's, and one for each borrower */
    bool is_spare;
    struct original **owner, *newer, *older;
    uint32_t code[];
};

static size_t size_of(const struct original *original) {
    return sizeof *original + original->shader.size + original->shader.plan.replacement.size;
}

static void release(struct original *original) {
    if (atomic_fetch_sub(&original->references, 1) != 1)
        return;
    shader_close(&original->shader);
    free(original);
}

static void leave_spares(struct originals *originals, struct original *spare) {
    *(spare->newer ? &spare->newer->older : &originals->newest_spare) = spare->older;
    *(spare->older ? &spare->older->newer : &originals->oldest_spare) = spare->newer;
    originals->spare_size -= size_of(spare);
}

static void become_newest_spare(struct originals *originals, struct original *spare) {
    spare->newer = NULL;
    spare->older = originals->newest_spare;
    *(spare->older ? &spare->older->newer : &originals->oldest_spare) = spare;
    originals->newest_spare = spare;
    originals->spare_size += size_of(spare);
}

static void drop_locked(struct originals *originals, struct original *original) {
    if (original->is_spare)
        leave_spares(originals, original);
    originals->size -= size_of(original);
    *original->owner = NULL;
    release(original);
}

void originals_keep(struct originals *originals, struct original **owner, struct shader *shader,
                    bool is_spare) {
    struct original *original = malloc(sizeof *original + shader->size);
    if (!original) {
        shader_close(shader);
        return;
    }
    *original = (struct original){.shader = *shader, .references = 1, .is_spare = is_spare, .owner = owner};
    original->shader.code = memcpy(original->code, shader->code, shader->size);
    original->shader.opening_nanoseconds = 0; /* the module's own record has accounted for them */

    mutex_lock(&originals->lock);
    *owner = original;
    originals->size += size_of(original);
    if (is_spare)
        become_newest_spare(originals, original);
    for (struct original *spare = originals->oldest_spare, *newer = NULL;
         originals->spare_size > SPARE_ORIGINALS_SIZE && (newer = spare->newer); spare = newer)
        drop_locked(originals, spare);
    if (originals->size > originals->peak_size)
        originals->peak_size = originals->size;
    mutex_unlock(&originals->lock);
}

void originals_drop(struct originals *originals, struct original **owner) {
    mutex_lock(&originals->lock);
    if (*owner)
        drop_locked(originals, *owner);
    bool has_shrunk = originals->peak_size - originals->size >= RETURNED_AT_ONCE;
    if (has_shrunk)
        originals->peak_size = originals->size;
    mutex_unlock(&originals->lock);
    if (has_shrunk)
        self_return_freed_memory();
}

const struct shader *originals_borrow(struct originals *originals, struct original *const *owner) {
    mutex_lock(&originals->lock);
    struct original *original = *owner;
    if (original)
        original->references++;
    if (original && original->is_spare) {
        leave_spares(originals, original);
        become_newest_spare(originals, original);
    }
    mutex_unlock(&originals->lock);
    return original ? &original->shader : NULL;
}

void original_give_back(const struct shader *shader) {
    if (shader)
        release((struct original *)shader);
}
