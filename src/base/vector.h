/*
 * Growable arrays in a job's memory. A zeroed vector is empty. Growing moves the items, so hold
 * indices across a push, never pointers. The macros evaluate `vector` more than once.
 */
#pragma once

#include "base/job.h"

#include <string.h>

#define VECTOR(type)                                                                                         \
    struct {                                                                                                 \
        type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

typedef VECTOR(uint32_t) u32_vector;

/* Returns storage for at least `wanted` items that starts with the `count` present ones. */
void *vector_grow(struct job *job, void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                  size_t item_size);

/* Appends zeros until the vector has `length` items. */
void vector_extend(struct job *job, u32_vector *vector, uint32_t length);

#define VECTOR_RESERVE(job, vector, wanted)                                                                  \
    (UNLIKELY((size_t)(wanted) > (vector).capacity)                                                          \
         ? (void)((vector).items = vector_grow(job, (vector).items, (vector).count, &(vector).capacity,      \
                                               wanted, sizeof *(vector).items))                              \
         : (void)0)

/* The item must not read the vector itself. */
#define VECTOR_PUSH(job, vector, ...)                                                                        \
    (VECTOR_RESERVE(job, vector, (size_t)(vector).count + 1),                                                \
     (void)((vector).items[(vector).count] = __VA_ARGS__), (void)(vector).count++)

/* Makes the vector `length` items whose values are unspecified. */
#define VECTOR_RESET(job, vector, length)                                                                    \
    ((vector).count = 0, VECTOR_RESERVE(job, vector, (size_t)(length) + 1), (void)((vector).count = (length)))

/* Makes the vector `length` zeroed items. */
#define VECTOR_RESET_ZERO(job, vector, length)                                                               \
    (VECTOR_RESET(job, vector, length),                                                                      \
     (void)memset((vector).items, 0, (size_t)(vector).count * sizeof *(vector).items))

/* Appends `length` items from an array that lies outside the vector. */
#define VECTOR_APPEND(job, vector, array, length)                                                            \
    (VECTOR_RESERVE(job, vector, (size_t)(vector).count + (length) + 1),                                     \
     (length) ? (void)memcpy((vector).items + (vector).count, array, (length) * sizeof *(vector).items)      \
              : (void)0,                                                                                     \
     (void)((vector).count += (length)))

/* An entry of a table that is 0 wherever nothing has been put, and that grows to hold `index`. */
static inline uint32_t *vector_entry(struct job *job, u32_vector *table, uint32_t index) {
    if (UNLIKELY(index >= table->count))
        vector_extend(job, table, index + 1);
    return &table->items[index];
}

/* Gives back the vector's memory, and leaves it empty. */
#define VECTOR_RELEASE(job, vector)                                                                          \
    ((vector).items ? job_release(job, (vector).items, (vector).capacity * sizeof *(vector).items)           \
                    : (void)0,                                                                               \
     (vector).items = NULL, (void)((vector).count = (vector).capacity = 0))

#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])
#define VECTOR_POP(vector) ((vector).items[--(vector).count])
