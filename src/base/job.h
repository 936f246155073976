/*
 * A job is one request to the library: the memory it owns, the work it may still do, and the way out.
 *
 * Code that runs under job_try never checks for errors. Running out of memory or fuel, or meeting a
 * fault, leaves by job_fail; the job owns every allocation, so nothing leaks on the way.
 */
#pragma once

#include "vkhone.h"

#include <setjmp.h>
#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum {
    JOB_REASON_SIZE = 512,
    JOB_SPARE_COUNT = 12,
};

struct job {
    vkhone_allocator allocator;
    struct job_block *blocks;
    uint32_t *unused, *chunk_end;           /* the part of the newest chunk that has not been handed out */
    uintptr_t reserved_start, reserved_end; /* the chunk that job_reserve made */
    struct job_spare {
        char *start;
        size_t size;
    } spares[JOB_SPARE_COUNT]; /* the largest parts of that chunk that were given back */

    int64_t fuel; /* units of work left, roughly one for each instruction visited */
    jmp_buf *on_failure;
    vkhone_status status;
    char reason[JOB_REASON_SIZE];

    char *warnings; /* lines, each ending in '\n'; NULL if there are none */
    size_t warnings_length;
};

/* A job starts with unlimited fuel. `allocator` may be NULL. */
void job_init(struct job *job, const vkhone_allocator *allocator);
void job_finish(struct job *job);

/* Runs a step, and returns false if it failed; `status` and `reason` then say why. Calls may nest. */
bool job_try(struct job *job, void (*step)(struct job *job, void *context), void *context);

_Noreturn void job_fail(struct job *job, vkhone_status status, const char *format, ...) PRINTF_LIKE(3);

/*
 * Adds a line to the warnings, unless it is there already or they fill pages. Control characters, which may
 * come from a shader's names, become '?'.
 */
void job_warn(struct job *job, const char *format, ...) PRINTF_LIKE(2);

/* Pays for work. Any loop that is not linear in the input must do so. */
static inline void job_spend(struct job *job, uint32_t work) {
    job->fuel -= work;
    if (UNLIKELY(job->fuel < 0))
        job_fail(job, VKHONE_OVER_LIMIT, "the work limit was reached");
}

/*
 * Gets the memory that the job is expected to need as one block. A C library tends to keep such a block for
 * the next job, where it would hand many back to the system, and fresh pages cost as much as optimizing.
 */
void job_reserve(struct job *job, size_t size);

/* Memory lives until job_finish, and is aligned to 8 bytes. */
void *job_alloc(struct job *job, size_t count, size_t item_size);
void *job_alloc_zero(struct job *job, size_t count, size_t item_size);
void *job_copy(struct job *job, const void *items, size_t count, size_t item_size);

/* A quicker job_alloc for a few words, aligned only as words are. */
static inline uint32_t *job_alloc_words(struct job *job, uint32_t count) {
    uint32_t *words = job->unused;
    if (UNLIKELY(count >= (size_t)(job->chunk_end - words)))
        return job_alloc(job, count, sizeof *words);
    job->unused = words + count;
    return words;
}

static inline uint32_t *job_copy_words(struct job *job, const uint32_t *words, uint32_t count) {
    uint32_t *copy = job_alloc_words(job, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = words[i];
    return copy;
}

/* Gives back `size` bytes early. Small pieces are not worth tracking, and stay unused. */
void job_release(struct job *job, void *block, size_t size);

#define JOB_NEW(job, type, count) ((type *)job_alloc_zero(job, count, sizeof(type)))

/* Memory that outlives a job. Returns NULL on failure. */
void *allocator_allocate(const vkhone_allocator *allocator, size_t size);
void allocator_release(const vkhone_allocator *allocator, void *block);
