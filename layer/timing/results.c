#include "timing/results.h"

#include "core/records.h"
#include "host/clock.h"
#include "host/file.h"
#include "timing/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROGRAMS = 1 << 17,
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

static const struct stage_name {
    VkShaderStageFlagBits stage;
    const char *name, *kind;
} stage_names[] = {
    {VK_SHADER_STAGE_VERTEX_BIT, "vertex", "graphics"},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, "tessellation_control", "graphics"},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, "tessellation_evaluation", "graphics"},
    {VK_SHADER_STAGE_GEOMETRY_BIT, "geometry", "graphics"},
    {VK_SHADER_STAGE_TASK_BIT_EXT, "task", "graphics"},
    {VK_SHADER_STAGE_MESH_BIT_EXT, "mesh", "graphics"},
    {VK_SHADER_STAGE_FRAGMENT_BIT, "fragment", "graphics"},
    {VK_SHADER_STAGE_COMPUTE_BIT, "compute", "compute"},
    {VK_SHADER_STAGE_RAYGEN_BIT_KHR, "ray_generation", "ray_tracing"},
    {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, "intersection", "ray_tracing"},
    {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, "any_hit", "ray_tracing"},
    {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "closest_hit", "ray_tracing"},
    {VK_SHADER_STAGE_MISS_BIT_KHR, "miss", "ray_tracing"},
    {VK_SHADER_STAGE_CALLABLE_BIT_KHR, "callable", "ray_tracing"},
    {0, "other", "graphics"},
};

static const struct stage_name *name_of(VkShaderStageFlagBits stage) {
    const struct stage_name *row = stage_names;
    while (row->stage && row->stage != stage)
        row++;
    return row;
}

void results_init(struct results *results) {
    *results = (struct results){.start = clock_nanoseconds()};
    handle_map_init(&results->programs);
}

void results_finish(struct results *results) {
    handle_map_finish(&results->programs, free);
}

static void write_records(const struct timing *timing, struct buffer *records) {
    const struct settings *settings = &timing->device->instance->settings;
    const char *path = settings->values[SETTING_TIMING];
    int error = records->failed ? 0 : records_append(path, records);
    if (error)
        log_warn(&settings->log, "cannot write timings to %s: %s", path, error_text(error));
    buffer_free(records);
}

void results_write_record(const struct timing *timing, struct buffer *record) {
    record_end(record);
    write_records(timing, record);
}

struct buffer program_begin_record(const char *event, const struct program *program, enum variant variant) {
    struct buffer record = record_begin(event);
    record_string(&record, "pipeline", hash_text(program->key).digits);
    if (variant == VARIANT_TWIN)
        record_bool(&record, "twin", true);
    return record;
}

static int in_pipeline_order(const void *left, const void *right) {
    const struct program_stage *a = left;
    const struct program_stage *b = right;
    if (a->stage != b->stage)
        return name_of(a->stage) < name_of(b->stage) ? -1 : 1;
    int order = memcmp(&a->shader, &b->shader, sizeof a->shader);
    return order ? order : memcmp(&a->use, &b->use, sizeof a->use);
}

/* One block holds the program, its stages and their text. */
static struct program *program_create(struct hash key, const struct program_stage *stages, uint32_t count) {
    size_t size = sizeof(struct program) + count * sizeof *stages;
    for (uint32_t i = 0; i < count; i++)
        size += strlen(stages[i].values) + 1;
    struct program *program = calloc(1, size);
    if (!program)
        return NULL;
    program->key = key;
    program->stage_count = count;
    char *text = (char *)&program->stages[count];
    for (uint32_t i = 0; i < count; i++) {
        program->stages[i] = stages[i];
        program->stages[i].name = NULL;
        program->stages[i].values = text;
        text = stpcpy(text, stages[i].values) + 1;
    }
    return program;
}

void program_sort_stages(struct program_stage *stages, uint32_t count) {
    qsort(stages, count, sizeof *stages, in_pipeline_order);
}

struct program *program_intern(struct timing *timing, struct program_stage *stages, uint32_t count) {
    program_sort_stages(stages, count);
    struct hash key = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct hash parts[] = {{.low = stages[i].stage}, stages[i].shader, stages[i].use};
        key = hash_extend(key, parts, sizeof parts);
    }

    struct handle_map *programs = &timing->results.programs;
    pthread_mutex_lock(&timing->lock);
    struct program *program = handle_map_find(programs, key.low);
    if (!program && programs->count < MAX_PROGRAMS) {
        program = program_create(key, stages, count);
        if (program && !handle_map_add(programs, key.low, program)) {
            free(program);
            program = NULL;
        }
    }
    pthread_mutex_unlock(&timing->lock);
    return program;
}

static void record_specialization(struct buffer *record, const struct program_stage *stage) {
    for (const char *value = stage->values; *value; value = strchr(value, ' ') + 1) {
        char *text = string_printf("%s:%.*s", name_of(stage->stage)->name, (int)strcspn(value, " "), value);
        record_string(record, NULL, text ? text : "");
        free(text);
    }
}

void program_announce(struct timing *timing, struct program *program, const struct program_stage *stages,
                      enum variant variant, uint64_t nanoseconds) {
    pthread_mutex_lock(&timing->lock);
    program->unused[variant]++;
    pthread_mutex_unlock(&timing->lock);

    const struct program_stage *end = stages + program->stage_count;
    struct buffer record = program_begin_record("pipeline", program, variant);
    record_string(&record, "kind", name_of(stages->stage)->kind);
    record_number(&record, "nanoseconds", nanoseconds);
    record_begin_array(&record, "shaders");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, hash_text(stage->shader).digits);
    record_end_array(&record);
    record_begin_array(&record, "stages");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, name_of(stage->stage)->name);
    record_end_array(&record);
    record_begin_array(&record, "specialization");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_specialization(&record, stage);
    record_end_array(&record);
    record_begin_array(&record, "shader_names");
    for (const struct program_stage *stage = stages; stage < end; stage++)
        record_string(&record, NULL, stage->name ? stage->name : "");
    record_end_array(&record);
    results_write_record(timing, &record);
}

void results_add_time(struct results *results, struct program *program, enum variant variant,
                      struct time_sum time) {
    bool is_first = program->unused[variant] > 0;
    program->unused[variant] -= is_first;
    struct time_sum *sum = is_first ? &program->first_uses[variant] : &program->later_uses[variant];
    sum->nanoseconds += time.nanoseconds;
    sum->commands += time.commands;
    if (!program->has_news) {
        program->next_with_news = results->with_news;
        results->with_news = program;
    }
    results->has_news = program->has_news = true;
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

static void take_sum(struct buffer *records, struct program *program, enum variant variant, bool first_use,
                     uint64_t window) {
    struct time_sum *sum = first_use ? &program->first_uses[variant] : &program->later_uses[variant];
    if (!sum->commands)
        return;
    struct buffer record = program_begin_record("time", program, variant);
    record_number(&record, "window_nanoseconds", window);
    record_number(&record, "commands", sum->commands);
    record_number(&record, "nanoseconds", sum->nanoseconds);
    if (first_use)
        record_bool(&record, "first_use", true);
    append_record(records, &record);
    *sum = (struct time_sum){0};
}

void results_write(struct timing *timing) {
    struct results *results = &timing->results;
    if (!results->has_news)
        return;
    results->has_news = false;
    results->last_write = clock_nanoseconds();
    results->write_count++;

    struct buffer records = {0};
    for (struct program *program; (program = results->with_news); program->has_news = false) {
        results->with_news = program->next_with_news;
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
            take_sum(&records, program, variant, true, results->last_write - results->start);
            take_sum(&records, program, variant, false, results->last_write - results->start);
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
    write_records(timing, &records);
}

void results_write_if_due(struct timing *timing) {
    const struct results *results = &timing->results;
    if (!results->has_news)
        return;
    uint64_t now = clock_nanoseconds();
    uint64_t held = now - results->last_write;
    if (results->write_count < PROMPT_WRITES || held >= (now - results->start) / HELD_BACK_FRACTION ||
        held >= longest_hold_nanoseconds)
        results_write(timing);
}
