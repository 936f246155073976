/*
 * The setting `watchdog`: names the pipelines in flight when a submission takes too long or the device is
 * lost.
 *
 * A fence of our own follows each submission, and a thread looks at the oldest of each queue. Between render
 * passes and dispatches the command buffers set events, the *checkpoints*, which tell how far the device got.
 */
#pragma once

#include "contents/contents.h"

extern const struct feature watchdog_feature;

struct checkpoint {
    VkEvent event;
    uint32_t done; /* how many of the programs have finished once it is set */
};

/* What the watchdog keeps with a command buffer. */
struct checkpoints {
    struct checkpoint *items; /* the events of those past `count` wait for a later recording */
    uint32_t count, capacity;
};

/* A submission that is not known to have finished. */
struct flight {
    struct flight *next;
    uint64_t number;
    VkQueue queue;
    VkFence fence; /* none while the driver is taking the submission */
    bool is_oldest, was_reported;
    uint64_t oldest_since, latest_progress;

    struct program **programs;
    struct checkpoint *checkpoints;
    uint32_t program_count, checkpoint_count;
    uint32_t reached; /* how many of the checkpoints */
};

struct watchdog {
    struct device *device;
    struct {
#define CALL(name) PFN_vk##name name;
#define WATCH(name, ...) CALL(name)
#include "watchdog/commands.def"
    } next;
    struct tracker *tracker;
    struct subscription subscription;
    struct contents *contents;
    struct contents_listener listener;
    struct ticker *ticker;

    struct mutex lock;      /* guards the rest, and the state of all events */
    struct flight *flights; /* in the order of submission */
    struct flight *latest_finished;
    uint64_t submission_count;
    bool has_stopped;
    struct spare_event *spare_events;
};

/* ---- checkpoints.c ---- */

extern const struct observer checkpoint_observer;

const struct checkpoints *checkpoints_of(const struct watchdog *watchdog, struct command_buffer *buffer);

/* Destroys the events, once the command buffers have given them back. */
void checkpoints_finish(struct watchdog *watchdog);

/* ---- flights.c ---- */

void flight_begin(void *context, const struct submitted *submitted);
void flight_follow(void *context, VkQueue queue, VkResult result);
void flights_inspect(void *context);
void flights_note_loss(struct watchdog *watchdog);
void flights_finish(struct watchdog *watchdog);

/* ---- alarm.c ---- */

enum alarm {
    ALARM_TIMEOUT,
    ALARM_LOSS,
    ALARM_LOSS_AFTERWARDS, /* nothing was in flight, and this is the submission that finished last */
};

/* Writes to the log and the report. The flight is NULL if the device was lost before any. */
void alarm_raise(const struct watchdog *watchdog, const struct flight *flight, enum alarm alarm);
