#include "base/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * Small allocations are cut from chunks. Large ones get a block each, so that a growing vector can give
 * its old storage back. Under AddressSanitizer all are large, so that it sees their bounds.
 */
enum {
    MAX_WARNINGS_LENGTH = 16 << 10,
    CHUNK_SIZE = 128 << 10,
    RESERVED_STEP = 256 << 10,
    MAX_RESERVED = 8 << 20,
    MIN_SPARE = 1024,
    ALIGNMENT = 8
};
#ifdef VKHONE_SEPARATE_ALLOCATIONS
static const size_t large_size = 0;
#else
static const size_t large_size = 32 << 10;
#endif

struct job_block {
    struct job_block *previous, *next;
};

void *allocator_allocate(const vkhone_allocator *allocator, size_t size) {
    return allocator && allocator->allocate ? allocator->allocate(allocator->user, size) : malloc(size);
}

void allocator_release(const vkhone_allocator *allocator, void *block) {
    if (!allocator || !allocator->allocate)
        free(block);
    else if (allocator->release && block)
        allocator->release(allocator->user, block);
}

void job_init(struct job *job, const vkhone_allocator *allocator) {
    *job = (struct job){.fuel = INT64_MAX};
    if (allocator)
        job->allocator = *allocator;
}

void job_finish(struct job *job) {
    while (job->blocks) {
        struct job_block *block = job->blocks;
        job->blocks = block->next;
        allocator_release(&job->allocator, block);
    }
}

bool job_try(struct job *job, void (*step)(struct job *job, void *context), void *context) {
    jmp_buf *outer = job->on_failure;
    jmp_buf here;
    if (setjmp(here)) {
        job->on_failure = outer;
        return false;
    }
    job->on_failure = &here;
    step(job, context);
    job->on_failure = outer;
    job->status = VKHONE_OK;
    job->reason[0] = '\0';
    return true;
}

static void format_line(char line[JOB_REASON_SIZE], const char *format, va_list arguments) {
    if (vsnprintf(line, JOB_REASON_SIZE, format, arguments) < 0)
        line[0] = '\0';
    for (char *c = line; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
}

void job_fail(struct job *job, vkhone_status status, const char *format, ...) {
    char line[JOB_REASON_SIZE]; /* an argument may be the previous reason */
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    memcpy(job->reason, line, sizeof line);
    job->status = status;
    longjmp(*job->on_failure, 1);
}

void job_warn(struct job *job, const char *format, ...) {
    char line[JOB_REASON_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);

    if (job->warnings && (job->warnings_length > MAX_WARNINGS_LENGTH || strstr(job->warnings, line)))
        return;
    size_t length = strlen(line);
    char *all = job_alloc_zero(job, job->warnings_length + length + 2, 1);
    if (job->warnings)
        memcpy(all, job->warnings, job->warnings_length);
    memcpy(all + job->warnings_length, line, length + 1);
    all[job->warnings_length + length] = '\n';
    job->warnings = all;
    job->warnings_length += length + 1;
}

static void *new_block(struct job *job, size_t size) {
    struct job_block *block = allocator_allocate(&job->allocator, sizeof *block + size);
    if (!block)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    *block = (struct job_block){.next = job->blocks};
    if (job->blocks)
        job->blocks->previous = block;
    job->blocks = block;
    return block + 1;
}

static void start_chunk(struct job *job, size_t size) {
    job->unused = new_block(job, size);
    job->chunk_end = job->unused + size / sizeof *job->unused;
}

void job_reserve(struct job *job, size_t size) {
    if (!large_size)
        return;
    /* With few sizes, what the caller allocates next lands on pages that an earlier job has touched. */
    start_chunk(job, size < MAX_RESERVED ? (size + RESERVED_STEP - 1) / RESERVED_STEP * RESERVED_STEP
                                         : MAX_RESERVED);
    job->reserved_start = (uintptr_t)job->unused;
    job->reserved_end = (uintptr_t)job->chunk_end;
}

static bool is_reserved(const struct job *job, const void *memory) {
    return (uintptr_t)memory >= job->reserved_start && (uintptr_t)memory < job->reserved_end;
}

/* The tightest spare that holds `size` bytes. Its pages are warm, where the chunk's next ones are not. */
static void *take_spare(struct job *job, size_t size) {
    struct job_spare *best = NULL;
    for (struct job_spare *spare = job->spares; spare < job->spares + JOB_SPARE_COUNT; spare++)
        if (spare->size >= size && (!best || spare->size < best->size))
            best = spare;
    if (!best)
        return NULL;
    best->size -= size;
    best->start += size;
    return best->start - size;
}

/* Joins the spares that touch the block, and keeps the result in place of the smallest. */
static void add_spare(struct job *job, char *start, size_t size) {
    struct job_spare *smallest = job->spares;
    for (struct job_spare *spare = job->spares; spare < job->spares + JOB_SPARE_COUNT; spare++) {
        if (spare->size && (spare->start + spare->size == start || start + size == spare->start)) {
            start = spare->start < start ? spare->start : start;
            size += spare->size;
            spare->size = 0;
        }
        smallest = spare->size < smallest->size ? spare : smallest;
    }
    if (size > smallest->size)
        *smallest = (struct job_spare){start, size};
}

static size_t aligned_size(size_t size) {
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static bool fits_chunk(const struct job *job, size_t size) {
    return size + ALIGNMENT < (size_t)(job->chunk_end - job->unused) * sizeof *job->unused;
}

static void *cut_from_chunk(struct job *job, size_t size) {
    uint32_t *memory = job->unused + ((uintptr_t)job->unused % ALIGNMENT != 0);
    job->unused = memory + aligned_size(size) / sizeof *memory;
    return memory;
}

static NEVER_INLINE void *place(struct job *job, size_t size) {
    void *spare = size >= MIN_SPARE ? take_spare(job, aligned_size(size)) : NULL;
    if (spare)
        return spare;
    bool fits = fits_chunk(job, aligned_size(size));
    if (size >= large_size && !(fits && is_reserved(job, job->unused)))
        return new_block(job, size);
    if (!fits)
        start_chunk(job, CHUNK_SIZE);
    return cut_from_chunk(job, size);
}

void *job_alloc(struct job *job, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    bool is_small = large_size && size < MIN_SPARE && fits_chunk(job, MIN_SPARE);
    return is_small ? cut_from_chunk(job, size) : place(job, size);
}

void *job_alloc_zero(struct job *job, size_t count, size_t item_size) {
    void *memory = job_alloc(job, count, item_size);
    return memset(memory, 0, count * item_size);
}

void *job_copy(struct job *job, const void *items, size_t count, size_t item_size) {
    void *memory = job_alloc(job, count, item_size);
    return count ? memcpy(memory, items, count * item_size) : memory;
}

void job_release(struct job *job, void *block, size_t size) {
    if (size >= MIN_SPARE && is_reserved(job, block))
        add_spare(job, block, aligned_size(size));
    if (size < large_size || is_reserved(job, block))
        return;
    struct job_block *header = (struct job_block *)block - 1;
    if (header->next)
        header->next->previous = header->previous;
    *(header->previous ? &header->previous->next : &job->blocks) = header->next;
    allocator_release(&job->allocator, header);
}
