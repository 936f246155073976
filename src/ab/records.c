/* Reads the layer's timing records, which docs/ab.md describes, into a comparison. */
#include "ab/comparison.h"
#include "ab/fields.h"
#include "os/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_NAME_PARTS = 8 /* a ray tracing pipeline can have thousands of stages */
};

static string_vector texts_of(struct job *job, const cJSON *record, const char *key) {
    string_vector texts = {0};
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItemCaseSensitive(record, key)) {
        if (cJSON_IsString(item))
            VECTOR_PUSH(job, texts, job_string(job, item->valuestring));
    }
    return texts;
}

static struct device_description device_of(struct job *job, const cJSON *record) {
    return (struct device_description){
        .name = job_string(job, field_text(record, "device_name")),
        .device = job_string(job, field_text(record, "device")),
        .driver = job_string(job, field_text(record, "driver")),
        .driver_version = job_string(job, field_text(record, "driver_version")),
        .driver_info = job_string(job, field_text(record, "driver_info")),
    };
}

static void read_untimed(struct comparison *comparison, const cJSON *record) {
    const char *reason = field_text(record, "reason");
    uint32_t i = 0;
    while (i < comparison->untimed.count && strcmp(comparison->untimed.items[i].reason, reason) != 0)
        i++;
    if (i == comparison->untimed.count)
        VECTOR_PUSH(comparison->job, comparison->untimed,
                    (struct untimed_work){.reason = job_string(comparison->job, reason)});
    comparison->untimed.items[i].commands += field_number(record, "commands");
}

/* Joins the parts that are not empty, each once. NULL if there are none. */
static const char *joined_name(struct job *job, string_vector parts) {
    const char *name = NULL;
    string_vector seen = {0};
    for (uint32_t i = 0; i < parts.count && seen.count < MOST_NAME_PARTS; i++)
        if (*parts.items[i] && strings_add_new(job, &seen, parts.items[i]))
            name = name ? job_printf(job, "%s + %s", name, parts.items[i]) : parts.items[i];
    return name;
}

/* For each stage "SOURCE:ENTRY_POINT", or what there is of that. "main" tells nothing. */
static string_vector offered_names(struct job *job, const cJSON *record) {
    string_vector names = texts_of(job, record, "sources");
    string_vector entry_points = texts_of(job, record, "entry_points");
    for (uint32_t i = 0; i < names.count && i < entry_points.count; i++)
        if (*entry_points.items[i] && strcmp(entry_points.items[i], "main") != 0)
            names.items[i] =
                job_printf(job, "%s%s%s", names.items[i], *names.items[i] ? ":" : "", entry_points.items[i]);
    return names;
}

static uint32_t subgroup_sizes_of(const cJSON *record) {
    uint32_t sizes = 0;
    const cJSON *size = NULL;
    cJSON_ArrayForEach(size, cJSON_GetObjectItemCaseSensitive(record, "subgroup_sizes")) {
        sizes |= (uint32_t)size->valueint;
    }
    return sizes;
}

static void read_creation(struct job *job, struct pipeline *pipeline, const cJSON *record, enum side side) {
    VECTOR_PUSH(job, pipeline->creation_nanoseconds[side], field_number(record, "nanoseconds"));
    pipeline->creation_count++;
    pipeline->all_creation_nanoseconds += field_number(record, "nanoseconds");
    pipeline->subgroup_sizes =
        subgroup_sizes_of(record) & (pipeline->kind ? pipeline->subgroup_sizes : UINT32_MAX);
    if (pipeline->kind)
        return;
    pipeline->kind = job_string(job, field_text(record, "kind"));
    pipeline->shaders = texts_of(job, record, "shaders");
    pipeline->stages = texts_of(job, record, "stages");
    pipeline->specialization = texts_of(job, record, "specialization");
    pipeline->name = joined_name(job, texts_of(job, record, "shader_names"));
    if (!pipeline->name)
        pipeline->name = joined_name(job, offered_names(job, record));
    if (pipeline->stages.count != pipeline->shaders.count)
        pipeline->stages.count = pipeline->shaders.count = 0;
}

static void read_statistic(struct job *job, struct pipeline *pipeline, const cJSON *record, enum side side) {
    const char *executable = field_text(record, "executable");
    const char *name = field_text(record, "name");
    uint32_t i = 0;
    while (i < pipeline->statistics.count &&
           (strcmp(pipeline->statistics.items[i].name, name) != 0 ||
            strcmp(pipeline->statistics.items[i].executable, executable) != 0))
        i++;
    if (i == pipeline->statistics.count)
        VECTOR_PUSH(job, pipeline->statistics,
                    (struct driver_statistic){.executable = job_string(job, executable),
                                              .name = job_string(job, name)});
    if (!pipeline->statistics.items[i].values[side])
        pipeline->statistics.items[i].values[side] = job_string(job, field_text(record, "value"));
}

static double window_of(const cJSON *record) {
    return field_number(record, "window_nanoseconds") / 1e9;
}

/* Adds the record's time, less `excluded` nanoseconds of it. */
static void read_time(struct comparison *comparison, struct pipeline *series, const cJSON *record,
                      enum side side, double excluded) {
    struct gpu_time time = {fmax(field_number(record, "nanoseconds") - excluded, 0),
                            field_number(record, "commands")};
    comparison_add_time(comparison, series, side, time, field_flag(record, "first_use"), window_of(record));
}

static void read_members(struct comparison *comparison, struct pipeline *pass, const cJSON *record) {
    if (pass->member_count)
        return;
    string_vector keys = texts_of(comparison->job, record, "pipelines");
    for (uint32_t i = 0; i < keys.count; i++)
        VECTOR_PUSH(comparison->job, pass->members, comparison_pipeline(comparison, keys.items[i]));
    pass->member_count = (uint32_t)fmin(fmax(field_number(record, "pipeline_count"), keys.count), UINT32_MAX);
    if (keys.count != 1)
        return;
    /* With one pipeline, the pass is a measurement of that. */
    const struct pipeline *only = pass->members.items[0];
    pass->name = only->name;
    pass->shaders = only->shaders;
    pass->stages = only->stages;
    pass->specialization = only->specialization;
}

static void read_pass_record(struct comparison *comparison, const cJSON *record, enum side side) {
    struct pipeline *pass = comparison_pipeline(comparison, field_text(record, "pass"));
    pass->series = SERIES_PASS;
    pass->kind = "pass";
    if (field_is(record, "event", "pass"))
        read_members(comparison, pass, record);
    if (!field_is(record, "event", "pass_time") || window_of(record) < comparison->skip_seconds)
        return;
    read_time(comparison, pass, record, side, 0);
    struct coverage *coverage =
        &(field_flag(record, "first_use") ? comparison->first_use_coverage : comparison->coverage)[side];
    coverage->passes.nanoseconds += field_number(record, "nanoseconds");
    coverage->passes.commands += field_number(record, "commands");
    coverage->draw_nanoseconds += field_number(record, "draw_nanoseconds");
}

static void read_submission_time(struct comparison *comparison, const cJSON *record, enum side side) {
    double dispatches = field_number(record, "dispatch_nanoseconds");
    read_time(comparison, comparison_rest(comparison, true), record, side, dispatches);
    read_time(comparison, comparison_rest(comparison, false), record, side,
              dispatches + field_number(record, "draw_nanoseconds"));
}

static void read_pipeline_record(struct comparison *comparison, const cJSON *record, enum side side) {
    const char *event = field_text(record, "event");
    struct pipeline *pipeline = comparison_pipeline(comparison, field_text(record, "pipeline"));
    if (strcmp(event, "time") == 0) {
        read_time(comparison, pipeline, record, side, 0);
    } else if (strcmp(event, "pipeline") == 0) {
        read_creation(comparison->job, pipeline, record, side);
    } else if (strcmp(event, "creations") == 0) {
        pipeline->creation_count += field_number(record, "count");
        pipeline->all_creation_nanoseconds += field_number(record, "nanoseconds");
    } else if (strcmp(event, "statistic") == 0) {
        read_statistic(comparison->job, pipeline, record, side);
    } else if (strcmp(event, "name") == 0 && *field_text(record, "name")) {
        pipeline->name = job_string(comparison->job, field_text(record, "name"));
    }
}

static void read_record(struct comparison *comparison, const char *line, enum side side) {
    cJSON *record = cJSON_Parse(line);
    const char *event = field_text(record, "event");
    if (field_flag(record, "twin"))
        side = SIDE_B;
    if (!record)
        comparison->was_cut_short |= line[0] == '{';
    else if (*field_text(record, "pipeline"))
        read_pipeline_record(comparison, record, side);
    else if (*field_text(record, "pass"))
        read_pass_record(comparison, record, side);
    else if (strcmp(event, "submission_time") == 0)
        read_submission_time(comparison, record, side);
    else if (strcmp(event, "untimed") == 0)
        read_untimed(comparison, record);
    else if (strcmp(event, "device") == 0 && !comparison->device.name)
        comparison->device = device_of(comparison->job, record);
    cJSON_Delete(record);
}

void comparison_read(struct comparison *comparison, const char *path, enum side side) {
    struct file_contents file;
    if (file_read(path, SIZE_MAX / 2, &file) == ENOMEM)
        job_fail(comparison->job, VKHONE_NO_MEMORY, "out of memory");
    for (size_t start = 0; start < file.size;) {
        char *line = file.bytes + start;
        const char *end = memchr(line, '\n', file.size - start);
        size_t length = end ? (size_t)(end - line) : file.size - start;
        line[length] = '\0';
        read_record(comparison, line, side);
        start += length + 1;
    }
    free(file.bytes);
}
