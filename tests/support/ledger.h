/* An allocator that keeps account of its blocks, and can refuse one. For one thread at a time. */
#pragma once

#include "vkhone.h"

struct ledger {
    size_t refused_request; /* counted from 1; 0 refuses none */
    uint8_t fill;           /* what new blocks hold */

    size_t requests;
    size_t live_blocks, live_bytes, peak_bytes;
};

vkhone_allocator ledger_allocator(struct ledger *ledger);
