#include "timing/results.h"

#include "core/records.h"
#include "os/clock.h"
#include "os/strings.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A short run writes each result at once. A long one holds back at most this part of its time. */
    PROMPT_WRITES = 256,
    HELD_BACK_FRACTION = 128,

    /*
     * Past the free bytes, a write puts off the next by the part of the time so far that it took of this
     * budget. So the file grows with the logarithm of the run's length, however many programs there are.
     */
    FREE_BYTES = 2 << 20,
    BUDGET_BYTES = 8 << 20,

    MOST_TOLD = 16, /* creations of one program that get a record each, and names */
    MAX_PASSES = 1024,
    LISTED_MEMBERS = 32,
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

static void write_records(struct results *results, struct buffer *records) {
    const struct settings *settings = results->settings;
    const char *path = settings->values[SETTING_TIMING];
    int error = records->failed ? 0 : records_append(&settings->log, path, records);
    if (error && !atomic_exchange(&results->has_failed_to_write, true))
        log_warn(&settings->log, "cannot write timings to %s: %s", path, error_text(error));
    buffer_free(records);
}

void results_write_record(struct results *results, struct buffer *record) {
    record_end(record);
    write_records(results, record);
}

/* `key_field` is NULL for a record without a key. */
static struct buffer begin_keyed_record(const char *event, const char *key_field, struct hash key,
                                        enum variant variant) {
    struct buffer record = record_begin(event);
    if (key_field)
        record_string(&record, key_field, hash_text(key).digits);
    if (variant == VARIANT_TWIN)
        record_bool(&record, "twin", true);
    return record;
}

struct buffer program_begin_record(const char *event, const struct program *program, enum variant variant) {
    return begin_keyed_record(event, "pipeline", program->key, variant);
}

static void record_specialization(struct buffer *record, const struct program_stage *stage) {
    for (const char *value = stage->values; *value; value = strchr(value, ' ') + 1) {
        char *text =
            string_printf("%s:%.*s", stage_label(stage->stage)->name, (int)strcspn(value, " "), value);
        record_string(record, NULL, text ? text : "");
        free(text);
    }
}

/* Those that a rule could give the last stage's shader, and so every stage that has that shader. */
static void record_subgroup_sizes(struct buffer *record,
                                  const VkPhysicalDeviceSubgroupSizeControlProperties *offer,
                                  const struct program_stage *stages, uint32_t count) {
    const struct program_stage *last = &stages[count - 1];
    if (offer->minSubgroupSize >= offer->maxSubgroupSize ||
        !(offer->requiredSubgroupSizeStages & last->stage))
        return;
    for (const struct program_stage *stage = stages; stage <= last; stage++)
        if (hash_equal(stage->shader, last->shader) && !stage->suits_any_subgroup)
            return;
    record_begin_array(record, "subgroup_sizes");
    for (uint32_t size = offer->minSubgroupSize; size && size <= offer->maxSubgroupSize; size *= 2)
        record_number(record, NULL, size);
    record_end_array(record);
}

void results_announce(struct results *results, const struct program *program,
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
    record_begin_array(&record, "entry_points");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, stage->entry_point);
    record_end_array(&record);
    record_begin_array(&record, "sources");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, stage->source);
    record_end_array(&record);
    record_subgroup_sizes(&record, &results->subgroups, stages, program->stage_count);
    results_write_record(results, &record);
}

static void mark_news(struct results *results, struct tally *tally) {
    if (!tally->has_news) {
        tally->next_with_news = results->with_news;
        results->with_news = tally;
    }
    results->has_news = tally->has_news = true;
}

bool results_add_creation(struct results *results, struct program *program, enum variant variant,
                          uint64_t nanoseconds) {
    struct tally *tally = tally_of(results, program);
    tally->unused[variant]++;
    if (tally->told_creations[variant] < MOST_TOLD) {
        tally->told_creations[variant]++;
        return true;
    }
    tally->key = program->key;
    tally->further_creations[variant].count++;
    tally->further_creations[variant].nanoseconds += nanoseconds;
    mark_news(results, tally);
    return false;
}

bool results_add_naming(struct results *results, struct program *program) {
    struct tally *tally = tally_of(results, program);
    bool is_told = tally->told_names < MOST_TOLD;
    tally->told_names += is_told;
    return is_told;
}

bool results_take_first_use(struct results *results, struct program *program, enum variant variant) {
    uint32_t *unused = &tally_of(results, program)->unused[variant];
    bool is_first = *unused > 0;
    *unused -= is_first;
    return is_first;
}

static void add_to_tally(struct results *results, struct tally *tally, const struct measurement *time) {
    struct time_sum *sum = &(time->is_first_use ? tally->first_uses : tally->later_uses)[time->variant];
    sum->nanoseconds += time->sum.nanoseconds;
    sum->commands += time->sum.commands;
    sum->draw_nanoseconds += time->sum.draw_nanoseconds;
    sum->dispatch_nanoseconds += time->sum.dispatch_nanoseconds;
    mark_news(results, tally);
}

void results_add_program(struct results *results, struct program *program, const struct measurement *time) {
    struct tally *tally = tally_of(results, program);
    tally->key = program->key;
    add_to_tally(results, tally, time);
}

void results_add_submitted(struct results *results, const struct measurement *time) {
    results->submitted.kind = TALLY_SUBMITTED;
    add_to_tally(results, &results->submitted, time);
}

void pass_members_add(struct results *results, struct pass_members *members, struct program *program) {
    struct tally *tally = tally_of(results, program);
    if (tally->is_member)
        return;
    tally->is_member = true;
    tally->next_member = members->first;
    members->first = tally;
    members->count++;
    members->key_sum.low += program->key.low;
    members->key_sum.high += program->key.high;
}

void pass_members_clear(struct pass_members *members) {
    for (struct tally *member = members->first; member; member = member->next_member)
        member->is_member = false;
    *members = (struct pass_members){0};
}

static void announce_pass(struct results *results, struct hash key, const struct pass_members *members) {
    struct buffer record = record_begin("pass");
    record_string(&record, "pass", hash_text(key).digits);
    record_number(&record, "pipeline_count", members->count);
    record_begin_array(&record, "pipelines");
    const struct tally *member = members->first;
    for (uint32_t i = 0; member && i < LISTED_MEMBERS; i++, member = member->next_member)
        record_string(&record, NULL, hash_text(member->key).digits);
    record_end_array(&record);
    results_write_record(results, &record);
}

static struct tally *tally_of_pass(struct results *results, const struct pass_members *members) {
    struct hash key = hash_bytes(&members->key_sum, sizeof members->key_sum);
    struct tally *tally = handle_map_find(&results->passes, key.low);
    if (tally)
        return tally;
    tally = results->passes.count < MAX_PASSES ? calloc(1, sizeof *tally) : NULL;
    if (!tally || !handle_map_add(&results->passes, key.low, tally)) {
        free(tally);
        return &results->other_passes;
    }
    tally->key = key;
    announce_pass(results, key, members);
    return tally;
}

void results_add_pass(struct results *results, const struct pass_members *members,
                      const struct measurement *time) {
    struct tally *tally = tally_of_pass(results, members);
    tally->kind = TALLY_PASS;
    add_to_tally(results, tally, time);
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

static void take_creations(struct buffer *records, struct tally *tally, enum variant variant) {
    struct creation_sum *sum = &tally->further_creations[variant];
    if (!sum->count)
        return;
    struct buffer record = begin_keyed_record("creations", "pipeline", tally->key, variant);
    record_number(&record, "count", sum->count);
    record_number(&record, "nanoseconds", sum->nanoseconds);
    append_record(records, &record);
    *sum = (struct creation_sum){0};
}

static void take_sum(const struct results *results, struct buffer *records, struct tally *tally,
                     enum variant variant, bool first_use) {
    static const struct {
        const char *event, *key_field;
    } forms[] = {[TALLY_PROGRAM] = {"time", "pipeline"},
                 [TALLY_PASS] = {"pass_time", "pass"},
                 [TALLY_SUBMITTED] = {"submission_time", NULL}};
    struct time_sum *sum = first_use ? &tally->first_uses[variant] : &tally->later_uses[variant];
    if (!sum->commands)
        return;
    struct buffer record =
        begin_keyed_record(forms[tally->kind].event, forms[tally->kind].key_field, tally->key, variant);
    record_number(&record, "window_nanoseconds", results->last_write - results->start);
    record_number(&record, "commands", sum->commands);
    record_number(&record, "nanoseconds", sum->nanoseconds);
    if (tally->kind != TALLY_PROGRAM)
        record_number(&record, "draw_nanoseconds", sum->draw_nanoseconds);
    if (tally->kind == TALLY_SUBMITTED)
        record_number(&record, "dispatch_nanoseconds", sum->dispatch_nanoseconds);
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
    for (struct tally *tally; (tally = results->with_news);) {
        results->with_news = tally->next_with_news;
        tally->has_news = false;
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
            take_creations(&records, tally, variant);
            take_sum(results, &records, tally, variant, true);
            take_sum(results, &records, tally, variant, false);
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
    results->last_write_bytes = records.length;
    results->written_bytes += records.length;
    write_records(results, &records);
}

static bool is_within_budget(const struct results *results, uint64_t held) {
    uint64_t earlier = results->last_write - results->start;
    return results->written_bytes < FREE_BYTES ||
           (double)held >= (double)earlier * (double)results->last_write_bytes / BUDGET_BYTES;
}

void results_write_if_due(struct results *results) {
    if (!results->has_news)
        return;
    uint64_t now = clock_nanoseconds();
    uint64_t held = now - results->last_write;
    bool is_due = results->write_count < PROMPT_WRITES ||
                  held >= (now - results->start) / HELD_BACK_FRACTION || held >= longest_hold_nanoseconds;
    if (is_due && is_within_budget(results, held))
        results_write(results);
}

void results_finish(struct results *results) {
    results_write(results);
    handle_map_finish(&results->passes, free);
}
