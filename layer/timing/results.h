/*
 * What is measured, and the records that tell of it. Times are summed for each program, for each kind
 * of render pass and for all that is submitted. The sums are written out as they grow, so little is lost
 * however the process ends.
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
    uint64_t draw_nanoseconds, dispatch_nanoseconds; /* of the spans inside a pass or a command buffer */
};

struct creation_sum {
    uint64_t nanoseconds, count;
};

struct measurement {
    struct time_sum sum;
    enum variant variant;
    bool is_first_use; /* of a program, or of any inside */
};

enum tally_kind {
    TALLY_PROGRAM,
    TALLY_PASS,
    TALLY_SUBMITTED,
};

/* The sums that have yet to be written. Timing keeps one with each program. */
struct tally {
    enum tally_kind kind;
    struct hash key;
    struct time_sum first_uses[VARIANT_COUNT], later_uses[VARIANT_COUNT];
    bool has_news;
    struct tally *next_with_news;

    uint32_t unused[VARIANT_COUNT]; /* how many times the program was created and has yet to run */
    uint8_t told_creations[VARIANT_COUNT], told_names;
    struct creation_sum further_creations[VARIANT_COUNT];
    bool is_member;
    struct tally *next_member;
};

/* The programs that draw in a render pass. Passes with the same ones count as one. Zero is empty. */
struct pass_members {
    struct tally *first;
    uint32_t count;
    struct hash key_sum;
};

struct results {
    VkPhysicalDeviceSubgroupSizeControlProperties subgroups; /* zero if the device offers no choice */
    const struct settings *settings;
    const struct subscription *subscription; /* finds a program's tally */
    struct handle_map passes;                /* to tallies, by the low half of their keys */
    struct tally other_passes, submitted;
    struct tally *with_news;
    uint64_t untimed[UNTIMED_REASON_COUNT];
    bool has_news;
    uint64_t start, last_write, write_count;
    uint64_t written_bytes, last_write_bytes;
    _Atomic(bool) has_failed_to_write;
};

/* Ends the record, appends it to the timing file and frees it. */
void results_write_record(struct results *results, struct buffer *record);
struct buffer program_begin_record(const char *event, const struct program *program, enum variant variant);

/* Tells of a creation. `stages` are the program's, sorted, with their names. */
void results_announce(struct results *results, const struct program *program,
                      const struct program_stage *stages, enum variant variant, uint64_t nanoseconds);

/* These need the timing's lock held. */

/* These return whether it deserves a record of its own, since some applications never stop doing either. */
bool results_add_creation(struct results *results, struct program *program, enum variant variant,
                          uint64_t nanoseconds);
bool results_add_naming(struct results *results, struct program *program);

/* True once for each creation. */
bool results_take_first_use(struct results *results, struct program *program, enum variant variant);

/* Only one set of members can be gathered at a time. */
void pass_members_add(struct results *results, struct pass_members *members, struct program *program);
void pass_members_clear(struct pass_members *members);

void results_add_program(struct results *results, struct program *program, const struct measurement *time);
void results_add_pass(struct results *results, const struct pass_members *members,
                      const struct measurement *time);
void results_add_submitted(struct results *results, const struct measurement *time);
void results_add_untimed(struct results *results, enum untimed_reason reason, uint64_t commands);
void results_write(struct results *results);
void results_write_if_due(struct results *results);

/* Writes what is left, when the device is destroyed. */
void results_finish(struct results *results);
