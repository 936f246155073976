/* What instrument_plan hands to instrument_write. */
#pragma once

#include "edit/edit.h"
#include "learn/instrument.h"

/* An index of an access chain that is no constant. */
struct varying_index {
    uint32_t id, stride, length;
};

/* A scalar or vector that is the result of a load, or a part of that. */
struct probed_value {
    struct edit_node *load;
    struct edit_node *type;
    u32_vector path; /* the indices that extract it */
    VECTOR(struct varying_index) indices;
    uint32_t probe;
    bool is_read_at_start; /* whether or not the invocation reaches the load */
};
