/*
 * Makes random, well-defined shaders from a seed, as SPIR-V directly or as GLSL through glslang.
 *
 * A program is a tree whose every node draws from a stream of its own, so cutting a node out leaves the
 * others as they were. That is how a failing program is shrunk.
 */
#pragma once

#include "base/vector.h"

enum {
    PROGRAM_BUFFER_WORDS = 1024, /* every storage buffer of a program is to be bound to one of this size */
    PROGRAM_SPEC_CONSTANTS = 4,
};

struct recipe {
    uint64_t seed;
    bool through_glslang;
    bool is_steered; /* GLSL of any stage, in which push constants and uniforms decide nearly everything */
    bool for_driver; /* one invocation, integers only, and no resource but set 0, binding 0 */
    const uint64_t *cut; /* the nodes to leave out */
    uint32_t cut_count;
};

struct program {
    struct job job;
    u32_vector words;       /* empty if generation failed; the job's reason says why */
    const char *source;     /* the GLSL, or NULL */
    VECTOR(uint64_t) nodes; /* those that could be cut, parents first */

    /* Values for some of its specialization constants. It is well defined with these and without. */
    vkhone_spec_value spec_values[PROGRAM_SPEC_CONSTANTS];
    uint32_t spec_value_count;
};

void program_generate(struct program *program, const struct recipe *recipe);
void program_finish(struct program *program);

/* Cuts nodes for as long as `still_fails` holds, and generates the smallest program found. */
void program_shrink(struct program *smallest, const struct recipe *recipe,
                    bool (*still_fails)(const struct program *program, void *context), void *context);

/* Contents for the buffer: a mix of small integers, ordinary floats, extremes and noise. */
void program_fill_buffer(uint32_t buffer[PROGRAM_BUFFER_WORDS], uint64_t seed);
