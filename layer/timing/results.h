/*
 * What is measured, and the records that tell of it. Times are summed for each program: a pipeline or a
 * set of shader objects, known by the application's shaders and specialization values. The sums are
 * written out as they grow, so little is lost however the process ends.
 */
#pragma once

#include "core/support/api.h"
#include "core/support/handle_map.h"
#include "host/report.h"

struct timing;

enum variant {
    VARIANT_MAIN,
    VARIANT_TWIN,
    VARIANT_COUNT
};

enum untimed_reason {
    UNTIMED_NO_TIMESTAMPS,
    UNTIMED_PROTECTED,
    UNTIMED_DEVICE_GROUP,
    UNTIMED_SIMULTANEOUS,
    UNTIMED_OVERTAKEN,
    UNTIMED_PER_TILE,
    UNTIMED_GENERATED,
    UNTIMED_UNKNOWN_SHADERS,
    UNTIMED_NO_ROOM,
    UNTIMED_NO_RESULT,
    UNTIMED_REASON_COUNT
};

struct program_stage {
    VkShaderStageFlagBits stage;
    struct hash shader;
    struct hash use;    /* stands for the entry point and the specialization values */
    const char *values; /* "ID=VALUE" with a space after each */
    const char *name;   /* the shader's debug name, or NULL; a program does not keep it */
};

struct time_sum {
    uint64_t nanoseconds, commands;
};

/* Lives as long as the device. */
struct program {
    struct hash key;
    uint32_t unused[VARIANT_COUNT]; /* how many times it was created and has yet to run */
    struct time_sum first_uses[VARIANT_COUNT], later_uses[VARIANT_COUNT];
    _Atomic(bool) was_bound_as_set; /* of shader objects, which are announced then */
    bool has_news;
    struct program *next_with_news;
    uint32_t stage_count;
    struct program_stage stages[];
};

struct results {
    struct handle_map programs; /* by the low half of their keys */
    struct program *with_news;
    uint64_t untimed[UNTIMED_REASON_COUNT];
    bool has_news;
    uint64_t start, last_write, write_count;
};

void results_init(struct results *results);
void results_finish(struct results *results);

/* Ends the record, appends it to the timing file and frees it. */
void results_write_record(const struct timing *timing, struct buffer *record);
struct buffer program_begin_record(const char *event, const struct program *program, enum variant variant);

void program_sort_stages(struct program_stage *stages, uint32_t count);

/* These two take the timing's lock. */

/* Finds or adds the program with these stages, which it sorts. Returns NULL if there is no room. */
struct program *program_intern(struct timing *timing, struct program_stage *stages, uint32_t count);

/* Tells of a creation. `stages` are the program's, sorted, with their names. */
void program_announce(struct timing *timing, struct program *program, const struct program_stage *stages,
                      enum variant variant, uint64_t nanoseconds);

/* These need the lock held. */

void results_add_time(struct results *results, struct program *program, enum variant variant,
                      struct time_sum time);
void results_add_untimed(struct results *results, enum untimed_reason reason, uint64_t commands);
void results_write(struct timing *timing);
void results_write_if_due(struct timing *timing);
