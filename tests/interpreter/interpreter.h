/*
 * Runs SPIR-V on the CPU, as the reference that the optimizer is held to. It works on the words, with the
 * host's floats, and shares only the decoder and the allocator with the library.
 *
 * A run executes one workgroup of a compute shader, or a few invocations of a vertex, tessellation,
 * geometry or fragment shader. Whatever is not given is made up from the seed, as a function of where it
 * lies (set, binding, offset, location or built-in) and of its type, never of an id. Textures are
 * stand-ins: arbitrary functions of all their operands. Each four fragments are a 2x2 quad. The module must
 * be valid.
 */
#pragma once

#include "vkhone.h"

#include <stdbool.h>
#include <stdio.h>

/* The values of one stage input, the same in every invocation. */
struct given_input {
    const char *name;   /* a location's number, or a built-in such as "FragCoord" */
    const char *values; /* numbers separated by commas; components left out are seeded */
};

#define PUSH_CONSTANTS UINT32_MAX /* in place of a set */

/* 32 bits of the push constants or of a uniform buffer. */
struct uniform_word {
    uint32_t set, binding, offset, bits;
    uint32_t float_bits; /* in place of `bits`, if the word holds a 32-bit float */
    bool has_float_bits;
    bool may_be_read; /* in a list: false only if the run did not read it */
};

struct run_inputs {
    uint64_t seed;
    const char *entry_point; /* NULL for the first */
    const vkhone_spec_value *spec_values;
    size_t spec_value_count;
    const uint32_t *buffer; /* if not NULL, all storage buffers and seeded references lead to one copy */
    uint32_t buffer_words;
    const struct given_input *given;
    size_t given_count;
    const struct uniform_word *uniforms; /* the other words are seeded */
    size_t uniform_count;
    bool settles_nans;    /* arithmetic makes one particular NaN, as on a device: for the changed module */
    bool kill_ends;       /* OpKill ends a fragment even in a module from HLSL, as the specification has it */
    uint32_t invocations; /* of a stage that has no workgroup; 0 means 4 */
    uint64_t step_limit;  /* 0 means 20 million */
};

enum run_status {
    RUN_FINISHED,
    RUN_UNDEFINED, /* it indexed out of range, branched on an undefined value, or reached OpUnreachable */
    RUN_TOO_LONG,
    RUN_UNSUPPORTED,
};

/* The code and the inputs must outlive the run. */
struct run *run_module(const void *code, size_t size, const struct run_inputs *inputs);
void run_destroy(struct run *run);

enum run_status run_status(const struct run *run);
const char *run_reason(const struct run *run);
uint64_t run_steps(const struct run *run);

/* How many defined values the run left in outputs, buffers and images. */
uint32_t run_result_count(const struct run *run);

/* The first words of the module's push constants and single uniform buffers, as the seed fills them. */
const struct uniform_word *run_uniform_words(struct run *run, uint32_t *count);

/*
 * Whether `changed` may stand in for `original`, which must have finished: it finishes too, and leaves the
 * same bits everywhere. Anything may replace an undefined value, and any NaN one that arithmetic made.
 * It reads no uniform buffer further than the original did, since a descriptor may be unbound, or its range
 * short.
 */
bool run_refines(const struct run *changed, const struct run *original, char *difference, size_t capacity);

/* Reads a word of the given buffer as the run left it. Returns false if it is undefined. */
bool run_buffer_word(const struct run *run, uint32_t index, uint32_t *word);

/* Prints the stage outputs, then every word of memory that was written. */
void run_print(const struct run *run, FILE *file);
