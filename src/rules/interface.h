/* What a module expects of the pipeline around it, in terms that two modules can be compared by. */
#pragma once

#include "base/vector.h"

enum slot_kind {
    SLOT_ENTRY_POINT,
    SLOT_WORKGROUP_SIZE,
    SLOT_INPUT,
    SLOT_OUTPUT,
    SLOT_DESCRIPTOR,
    SLOT_PUSH_CONSTANTS,
    SLOT_SPEC_CONSTANT,
};

struct slot {
    enum slot_kind kind;
    const char *place; /* "the descriptor at set 0, binding 2": equal places are the same slot */
    const char *type;  /* "a storage buffer": equal if the pipeline cannot tell them apart */
    uint64_t count;    /* of descriptors; UINT64_MAX if unbounded */
    uint64_t bytes;    /* that a uniform buffer or the push constants reach */
};

typedef VECTOR(struct slot) slot_vector;

/* Fails the job if the module cannot be read. */
slot_vector interface_of(struct job *job, const void *code, size_t size);
