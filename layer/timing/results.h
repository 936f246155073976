/*
 * What is measured, and the records that tell of it. Times are summed for each program. The sums are
 * written out as they grow, so little is lost however the process ends.
 */
#pragma once

#include "host/report.h"
#include "track/programs.h"
#include "variants/variants.h"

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

struct time_sum {
    uint64_t nanoseconds, commands;
};

/* What timing keeps with a program. */
struct tally {
    uint32_t unused[VARIANT_COUNT]; /* how many times it was created and has yet to run */
    struct time_sum first_uses[VARIANT_COUNT], later_uses[VARIANT_COUNT];
    bool has_news;
    struct program *next_with_news;
};

struct results {
    const struct settings *settings;
    const struct subscription *subscription; /* finds a program's tally */
    struct program *with_news;
    uint64_t untimed[UNTIMED_REASON_COUNT];
    bool has_news;
    uint64_t start, last_write, write_count;
};

/* Ends the record, appends it to the timing file and frees it. */
void results_write_record(const struct results *results, struct buffer *record);
struct buffer program_begin_record(const char *event, const struct program *program, enum variant variant);

/* Tells of a creation. `stages` are the program's, sorted, with their names. */
void results_announce(const struct results *results, const struct program *program,
                      const struct program_stage *stages, enum variant variant, uint64_t nanoseconds);

/* These need the timing's lock held. */

/* The next time that is added for the program counts as a first use. */
void results_expect_first_use(struct results *results, struct program *program, enum variant variant);
void results_add_time(struct results *results, struct program *program, enum variant variant,
                      struct time_sum time);
void results_add_untimed(struct results *results, enum untimed_reason reason, uint64_t commands);
void results_write(struct results *results);
void results_write_if_due(struct results *results);
