#include "support/ledger.h"

#include <stdlib.h>
#include <string.h>

union header {
    size_t size;
    max_align_t alignment;
};

static void *allocate(void *user, size_t size) {
    struct ledger *ledger = user;
    if (++ledger->requests == ledger->refused_request)
        return NULL;
    union header *header = malloc(sizeof *header + size);
    if (!header)
        return NULL;
    header->size = size;
    ledger->live_blocks++;
    ledger->live_bytes += size;
    if (ledger->live_bytes > ledger->peak_bytes)
        ledger->peak_bytes = ledger->live_bytes;
    return memset(header + 1, ledger->fill, size);
}

static void release(void *user, void *block) {
    struct ledger *ledger = user;
    union header *header = (union header *)block - 1;
    ledger->live_blocks--;
    ledger->live_bytes -= header->size;
    free(header);
}

vkhone_allocator ledger_allocator(struct ledger *ledger) {
    return (vkhone_allocator){allocate, release, ledger};
}
