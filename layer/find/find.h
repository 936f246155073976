/*
 * The layer's side of `vkhone find`: lists the shaders that a frame draws with, and hides those that the
 * command names while the program runs. host/find_steps.h has what the two say to each other.
 */
#pragma once

#include "contents/contents.h"
#include "core/device_request.h"
#include "os/file.h"

#include <stdatomic.h>

extern const struct feature find_feature;

/* A shader that gives programs their result: the last stage of a draw, a compute shader or a ray generator.
 */
struct candidate {
    const struct program_stage *stage;
    struct program *program; /* the latest that was submitted */
    uint32_t index;          /* in the order of first use */
    atomic_bool is_hidden;
    uint64_t last_drawn;     /* counts programs in the order of submission */
    uint64_t place_in_frame; /* `last_drawn` at the latest end of a frame */
};

/* What has happened since the latest step's file was read. */
struct step {
    unsigned number;
    struct file_contents hidden;
    uint64_t start, drawn_before;
    uint32_t presents, submissions;
    const struct candidate
        *opener; /* the oldest that was drawn, which begins each frame where none is shown */
    bool was_answered;
};

struct finder {
    struct device *device;
    struct {
#define CALL(name) PFN_vk##name name;
#define HOOK CALL
#include "find/commands.def"
    } next;
    struct tracker *tracker;
    struct subscription subscription;
    struct contents *contents;
    struct contents_listener listener;
    struct ticker *ticker;
    char *folder;

    /* A word for each candidate, which is 1 while it is hidden. See hiding.c. */
    bool has_conditional_rendering;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t *words; /* NULL if work can only be dropped as it is recorded */

    struct mutex lock;            /* guards the rest, and the candidates */
    struct handle_map candidates; /* by the low half of their hashes */
    uint64_t drawn;
    bool has_presented;
    struct step step;
};

#define CALL(name)
#define HOOK(name) DECLARE_HOOK(name, find_##name)
#include "find/commands.def"

static inline struct finder *finder_of(const void *handle) {
    return device_state(device_of(handle), &find_feature);
}

/* ---- steps.c ---- */

/* Finds or adds it. NULL for a program that is NULL or has no shaders, and if there is no room. */
struct candidate *candidate_of(struct finder *finder, struct program *program);

void steps_note_submission(void *context, const struct submitted *submitted);

/* Takes up a new step, or answers the present one. */
void steps_follow(void *context);

/* ---- hiding.c ---- */

extern const struct observer hiding_observer;

void hiding_prepare(struct finder *finder, struct device_request *request);
void hiding_start(struct finder *finder);
void hiding_finish(struct finder *finder);
