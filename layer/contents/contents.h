/*
 * A service that knows which programs each command buffer runs, and tells its listeners of each submission.
 * It also keeps the programs' debug names, and writes programs into records.
 */
#pragma once

#include "host/buffer.h"
#include "track/command_buffer.h"

extern const struct feature contents_feature;

struct contents;

/* In the order of recording, with those of its secondaries. Work in a row by one program is one item. */
struct buffer_contents {
    struct program **programs; /* NULL for one that is not known */
    uint32_t count, capacity;
    bool is_open; /* the latest item takes further work of its program */
};

/* One call that submits command buffers. */
struct submitted {
    VkQueue queue;
    struct command_buffer *const *buffers; /* those that are followed; at least one */
    uint32_t count;
};

/* The listener fills in the first three members, and keeps it in place. */
struct contents_listener {
    void *context;
    void (*before)(void *context, const struct submitted *submitted);
    void (*after)(void *context, VkQueue queue, VkResult result); /* may be NULL */
    struct contents_listener *next;
};

/* For a feature's `prepare`. An observer that subscribes afterwards finds each piece of work listed already.
 */
struct contents *contents_listen(const struct device *device, struct contents_listener *listener);

const struct buffer_contents *contents_of(const struct contents *contents, struct command_buffer *buffer);

enum {
    PROGRAM_NAME_SIZE = 128
};

struct program_name {
    char text[PROGRAM_NAME_SIZE]; /* the pipeline's, or else that of one of its shaders, or "" */
};

struct program_name contents_name_of(struct contents *contents, struct program *program);

/* Adds the fields "name" and "shaders". */
void contents_record_program(struct contents *contents, struct buffer *record, struct program *program);
