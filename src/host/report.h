/*
 * Report records: one JSON object a line.
 *
 *     struct buffer record = record_begin("device");
 *     record_string(&record, "name", name);
 *     record_end(&record);
 *     file_append(path, record.text, record.length);
 *
 * A NULL key adds an element to the open array. The locale has no effect.
 */
#pragma once

#include "host/buffer.h"
#include "host/hash.h"

struct buffer record_begin(const char *event);
void record_end(struct buffer *record);

/* Bytes that are not UTF-8 become U+FFFD. */
void record_string(struct buffer *record, const char *key, const char *value);
void record_text(struct buffer *record, const char *key, const char *value, size_t length);
void record_number(struct buffer *record, const char *key, uint64_t value);
void record_bool(struct buffer *record, const char *key, bool value);
void record_begin_array(struct buffer *record, const char *key);
void record_end_array(struct buffer *record);
void record_begin_object(struct buffer *record, const char *key);
void record_end_object(struct buffer *record);

enum shader_result {
    SHADER_OPTIMIZED,
    SHADER_REPLACED,
    SHADER_SKIPPED,
};

enum cache_use {
    CACHE_USE_OFF,
    CACHE_USE_MISS,
    CACHE_USE_HIT,
};

struct shader_record {
    struct hash hash;
    enum shader_result result;
    enum cache_use cache;
    size_t bytes_in, bytes_out;
    uint64_t nanoseconds;
    const char *reason;   /* why it was skipped */
    const char *warnings; /* lines, as vkhone_result_warnings gives them; may be NULL */
    const char *const *rules;
    size_t rule_count;
};

/* Begins a record with the fields that every shader has. */
struct buffer record_begin_shader(const char *event, const struct shader_record *shader);
