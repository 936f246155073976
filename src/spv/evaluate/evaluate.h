/*
 * Computes operations on known numbers, exactly and without the host's floating-point unit. It knows
 * nothing of the IR: constant folding, specialization and trip counts all come here.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    NUMBER_MAX_LANES = 4,
    EVALUATE_MAX_OPERANDS = 4,
};

/* A scalar or a vector. Whether the bits are an integer or an IEEE float follows from the operation. */
struct number {
    uint8_t width;                    /* bits in each lane: 8, 16, 32 or 64, and 1 for a boolean */
    uint8_t lane_count;               /* 1 for a scalar */
    uint64_t lanes[NUMBER_MAX_LANES]; /* zero-extended */
};

/* Whether `evaluate` knows the operation, an opcode or SPV_GLSL(name). A quick filter. */
bool evaluate_knows(uint32_t operation);

/*
 * Fills the lanes of `result`, whose width and lane count the caller has set. Returns false when the
 * result is undefined, is not the same on every conforming driver (NaN, denormals, inexact library
 * functions), or when the operands do not fit the operation. With `exact_only`, which stands for a
 * rounding mode other than to-nearest-even, it also declines any float result that needs rounding.
 */
bool evaluate(uint32_t operation, const struct number *operands, uint32_t operand_count, bool exact_only,
              struct number *result);
