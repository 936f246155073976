#include "timing/results.h"

#include "core/records.h"
#include "os/clock.h"
#include "os/strings.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A short run writes each result at once. A long one holds back at most this part of its time. */
    PROMPT_WRITES = 256,
    HELD_BACK_FRACTION = 128,
};

static const uint64_t longest_hold_nanoseconds = 2000000000;

static const char *const untimed_reasons[UNTIMED_REASON_COUNT] = {
    [UNTIMED_NO_TIMESTAMPS] = "the queue has no timestamps",
    [UNTIMED_PROTECTED] = "protected work",
    [UNTIMED_DEVICE_GROUP] = "a group of devices",
    [UNTIMED_SIMULTANEOUS] = "a command buffer for simultaneous use",
    [UNTIMED_OVERTAKEN] = "submitted again while still running",
    [UNTIMED_PER_TILE] = "per-tile execution",
    [UNTIMED_GENERATED] = "generated on the device",
    [UNTIMED_UNKNOWN_SHADERS] = "shaders given without SPIR-V, or too many",
    [UNTIMED_NO_ROOM] = "no room for more queries",
    [UNTIMED_NO_RESULT] = "the driver gave no usable timestamps",
};

static struct tally *tally_of(const struct results *results, struct program *program) {
    return program_data(results->subscription, program);
}

static void write_records(const struct results *results, struct buffer *records) {
    const struct settings *settings = results->settings;
    const char *path = settings->values[SETTING_TIMING];
    int error = records->failed ? 0 : records_append(path, records);
    if (error)
        log_warn(&settings->log, "cannot write timings to %s: %s", path, error_text(error));
    buffer_free(records);
}

void results_write_record(const struct results *results, struct buffer *record) {
    record_end(record);
    write_records(results, record);
}

struct buffer program_begin_record(const char *event, const struct program *program, enum variant variant) {
    struct buffer record = record_begin(event);
    record_string(&record, "pipeline", hash_text(program->key).digits);
    if (variant == VARIANT_TWIN)
        record_bool(&record, "twin", true);
    return record;
}

static void record_specialization(struct buffer *record, const struct program_stage *stage) {
    for (const char *value = stage->values; *value; value = strchr(value, ' ') + 1) {
        char *text =
            string_printf("%s:%.*s", stage_label(stage->stage)->name, (int)strcspn(value, " "), value);
        record_string(record, NULL, text ? text : "");
        free(text);
    }
}

void results_announce(const struct results *results, const struct program *program,
                      const struct program_stage *stages, enum variant variant, uint64_t nanoseconds) {
    const struct program_stage *end = stages + program->stage_count;
    struct buffer record = program_begin_record("pipeline", program, variant);
    record_string(&record, "kind", stage_label(stages->stage)->kind);
    record_number(&record, "nanoseconds", nanoseconds);
    record_begin_array(&record, "shaders");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, hash_text(stage->shader).digits);
    record_end_array(&record);
    record_begin_array(&record, "stages");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, stage_label(stage->stage)->name);
    record_end_array(&record);
    record_begin_array(&record, "specialization");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_specialization(&record, stage);
    record_end_array(&record);
    record_begin_array(&record, "shader_names");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, stage->name ? stage->name : "");
    record_end_array(&record);
    results_write_record(results, &record);
}

void results_expect_first_use(struct results *results, struct program *program, enum variant variant) {
    tally_of(results, program)->unused[variant]++;
}

void results_add_time(struct results *results, struct program *program, enum variant variant,
                      struct time_sum time) {
    struct tally *tally = tally_of(results, program);
    bool is_first = tally->unused[variant] > 0;
    tally->unused[variant] -= is_first;
    struct time_sum *sum = is_first ? &tally->first_uses[variant] : &tally->later_uses[variant];
    sum->nanoseconds += time.nanoseconds;
    sum->commands += time.commands;
    if (!tally->has_news) {
        tally->next_with_news = results->with_news;
        results->with_news = program;
    }
    results->has_news = tally->has_news = true;
}

void results_add_untimed(struct results *results, enum untimed_reason reason, uint64_t commands) {
    results->untimed[reason] += commands;
    results->has_news |= commands > 0;
}

static void append_record(struct buffer *records, struct buffer *record) {
    record_end(record);
    if (!record->failed)
        buffer_append(records, record->text, record->length);
    buffer_free(record);
}

static void take_sum(const struct results *results, struct buffer *records, struct program *program,
                     enum variant variant, bool first_use) {
    struct tally *tally = tally_of(results, program);
    struct time_sum *sum = first_use ? &tally->first_uses[variant] : &tally->later_uses[variant];
    if (!sum->commands)
        return;
    struct buffer record = program_begin_record("time", program, variant);
    record_number(&record, "window_nanoseconds", results->last_write - results->start);
    record_number(&record, "commands", sum->commands);
    record_number(&record, "nanoseconds", sum->nanoseconds);
    if (first_use)
        record_bool(&record, "first_use", true);
    append_record(records, &record);
    *sum = (struct time_sum){0};
}

void results_write(struct results *results) {
    if (!results->has_news)
        return;
    results->has_news = false;
    results->last_write = clock_nanoseconds();
    results->write_count++;

    struct buffer records = {0};
    for (struct program *program; (program = results->with_news);) {
        struct tally *tally = tally_of(results, program);
        results->with_news = tally->next_with_news;
        tally->has_news = false;
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
            take_sum(results, &records, program, variant, true);
            take_sum(results, &records, program, variant, false);
        }
    }
    for (enum untimed_reason reason = 0; reason < UNTIMED_REASON_COUNT; reason++) {
        if (!results->untimed[reason])
            continue;
        struct buffer record = record_begin("untimed");
        record_string(&record, "reason", untimed_reasons[reason]);
        record_number(&record, "commands", results->untimed[reason]);
        append_record(&records, &record);
        results->untimed[reason] = 0;
    }
    write_records(results, &records);
}

void results_write_if_due(struct results *results) {
    if (!results->has_news)
        return;
    uint64_t now = clock_nanoseconds();
    uint64_t held = now - results->last_write;
    if (results->write_count < PROMPT_WRITES || held >= (now - results->start) / HELD_BACK_FRACTION ||
        held >= longest_hold_nanoseconds)
        results_write(results);
}
