/*
 * Makes a shader record the words of push constants and uniform buffers that it reads, in memory whose
 * address is built into it:
 *
 *     main() { x = u.a[i]; }    =>    main() { slot = draw_lots(); x = u.a[i]; note(slot, i, x);
 * release(slot); }
 *
 * A note follows its load and takes the loaded value, so the shader reads nothing more of the application's
 * than it did. Nothing flows back from the notes, so it computes the same.
 *
 * A few invocations, picked by a hash of their position, take a ticket from a counter. Ticket n replaces
 * one of the K slots with probability K / n, so the slots are always an even sample of all tickets.
 */
#pragma once

#include "learn/samples.h"
#include "spv/module.h"

/* A reservoir is an array of words: this header, and then its slots. It starts as zero. */
enum {
    RESERVOIR_TICKETS,
    RESERVOIR_HEADER_WORDS = 16, /* keeps the counter apart from the slots in caches */
};

/* A slot is this header, and then the entries of each probe. */
enum {
    SLOT_STATE, /* grows by 1 when an invocation takes the slot and when it lets go, so odd means busy */
    SLOT_TICKET,
    SLOT_TIME,   /* a copy of the clock */
    SLOT_WEIGHT, /* the invocations that a ticket stands for */
    SLOT_HEADER_WORDS,
};

/*
 * An entry is a stamp and the probe's values. The stamp's low bits are the state that the slot had while the
 * entry was written, which exposes those of earlier owners. The others are the offset that indices added.
 */
enum {
    STAMP_STATE_BITS = 8,
    STAMP_STATE_MASK = (1 << STAMP_STATE_BITS) - 1,
    PROBE_MAX_VALUES = 4,
};

/* Stands for all loads of one scalar or vector, or of one in each element of an array. */
struct probe {
    struct frozen_word first; /* where its first value lies if all indices are 0; not always a word's start */
    uint32_t count, bytes, stride; /* of its values, each of which gets a word */
    uint32_t reach;                /* the most that indices in range can add to the offset */
    uint32_t entries;              /* 1, unless indices choose among them */
    uint32_t place;                /* of the first entry, in words from the slot's start */
};

struct slot_layout {
    VECTOR(struct probe) probes;
    uint32_t words;
    bool is_partial; /* some loads have no probe, or share an entry */
};

struct reservoir_address {
    uint64_t reservoir;
    uint64_t clock; /* a word that the host counts up */
    uint32_t slot_count;
};

struct instrumentation {
    struct slot_layout layout;   /* has no probe if the shader reads no word */
    bool has_loads_out_of_reach; /* of uniforms that the pass freeze does not take */
    struct edit *edit;
    struct edit_node *entry;
    VECTOR(struct probed_value) values;
};

/* Finds what to record. `stage` is a VkShaderStageFlagBits. Like the next, it may fail the job. */
struct instrumentation *instrument_plan(struct job *job, const struct spv_module *module,
                                        const char *entry_point, uint32_t stage);

/* The module with only that entry point, and the code that records. Call it once. */
struct spv_module instrument_write(struct instrumentation *plan, struct reservoir_address address);

/*
 * Sets the samples from a reservoir that may be in use, and the work from the tickets, which are counted past
 * 32 bits. The clock counts milliseconds from the shader's `start`. Returns false if a slot was busy.
 */
bool instrument_collect(struct job *job, const struct slot_layout *layout, const volatile uint32_t *reservoir,
                        uint32_t slot_count, uint64_t tickets, struct sampled_shader *shader);
