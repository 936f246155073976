#include "host/report.h"

#include "host/text.h"

#include <inttypes.h>
#include <string.h>

static void begin_value(struct buffer *record, const char *key) {
    if (record->length && !strchr("{[", record->text[record->length - 1]))
        buffer_append(record, ",", 1);
    if (key)
        buffer_printf(record, "\"%s\":", key);
}

void record_text(struct buffer *record, const char *key, const char *value, size_t length) {
    begin_value(record, key);
    buffer_append(record, "\"", 1);
    for (size_t i = 0; i < length;) {
        const unsigned char *next = (const unsigned char *)value + i;
        uint32_t character;
        size_t size = text_utf8_character(next, length - i, &character);
        if (size == 0)
            buffer_printf(record, "\\ufffd");
        else if (*next == '"' || *next == '\\')
            buffer_printf(record, "\\%c", *next);
        else if (*next < ' ' || *next == '\x7f')
            buffer_printf(record, "\\u%04x", *next);
        else
            buffer_append(record, value + i, size);
        i += size ? size : 1;
    }
    buffer_append(record, "\"", 1);
}

void record_string(struct buffer *record, const char *key, const char *value) {
    record_text(record, key, value, strlen(value));
}

void record_number(struct buffer *record, const char *key, uint64_t value) {
    begin_value(record, key);
    buffer_printf(record, "%" PRIu64, value);
}

void record_bool(struct buffer *record, const char *key, bool value) {
    begin_value(record, key);
    buffer_printf(record, "%s", value ? "true" : "false");
}

void record_begin_array(struct buffer *record, const char *key) {
    begin_value(record, key);
    buffer_append(record, "[", 1);
}

void record_end_array(struct buffer *record) {
    buffer_append(record, "]", 1);
}

void record_begin_object(struct buffer *record, const char *key) {
    begin_value(record, key);
    buffer_append(record, "{", 1);
}

void record_end_object(struct buffer *record) {
    buffer_append(record, "}", 1);
}

struct buffer record_begin(const char *event) {
    struct buffer record = {0};
    buffer_append(&record, "{", 1);
    record_string(&record, "event", event);
    return record;
}

void record_end(struct buffer *record) {
    buffer_append(record, "}\n", 2);
}

static void record_lines(struct buffer *record, const char *key, const char *lines) {
    record_begin_array(record, key);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        record_text(record, NULL, lines, length);
        lines += length + (lines[length] != '\0');
    }
    record_end_array(record);
}

struct buffer record_begin_shader(const char *event, const struct shader_record *shader) {
    static const char *const results[] = {
        [SHADER_OPTIMIZED] = "optimized", [SHADER_REPLACED] = "replaced", [SHADER_SKIPPED] = "skipped"};
    static const char *const cache_uses[] = {
        [CACHE_USE_OFF] = "off", [CACHE_USE_MISS] = "miss", [CACHE_USE_HIT] = "hit"};

    struct buffer record = record_begin(event);
    record_string(&record, "hash", hash_text(shader->hash).digits);
    record_string(&record, "result", results[shader->result]);
    if (shader->result == SHADER_SKIPPED)
        record_string(&record, "reason", shader->reason);
    record_string(&record, "cache", cache_uses[shader->cache]);
    record_number(&record, "bytes_in", shader->bytes_in);
    record_number(&record, "bytes_out", shader->bytes_out);
    record_number(&record, "microseconds", shader->nanoseconds / 1000);
    buffer_printf(&record, ".%u", (unsigned)(shader->nanoseconds / 100 % 10));
    record_begin_array(&record, "rules");
    for (size_t i = 0; i < shader->rule_count; i++)
        record_string(&record, NULL, shader->rules[i]);
    record_end_array(&record);
    if (shader->warnings && shader->warnings[0])
        record_lines(&record, "warnings", shader->warnings);
    return record;
}
