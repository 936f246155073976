/* What evaluate.c shares with the files that compute for it. It has checked the operands' shapes. */
#pragma once

#include "spv/effects.h"
#include "spv/evaluate/evaluate.h"

/* One lane of each operand. */
struct lane {
    uint64_t a, b, c, d;
    unsigned width;      /* of `a` */
    unsigned last_width; /* of the last operand */
    unsigned result_width;
};

static inline uint64_t low_bits(uint64_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline int64_t sign_extend(uint64_t bits, unsigned width) {
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* These two may leave bits set above the result's width. */
bool evaluate_integer_lane(uint32_t operation, const struct lane *lane, uint64_t *result);
bool evaluate_float_lane(uint32_t operation, const struct lane *lane, bool exact_only, uint64_t *result);

bool evaluate_dot(const struct number *a, const struct number *b, uint64_t *result);

/* How a vector of 32-bit floats is packed into the fields of one 32-bit integer. */
struct packing {
    enum {
        PACKING_HALF,
        PACKING_UNORM,
        PACKING_SNORM,
    } kind;
    unsigned field_width;
};

bool evaluate_pack_field(struct packing packing, uint64_t value, uint64_t *field);
bool evaluate_unpack_field(struct packing packing, uint64_t field, uint64_t *value);
