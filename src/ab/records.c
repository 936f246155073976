/* Reads the layer's timing records, which docs/ab.md describes, into a comparison. */
#include "ab/comparison.h"
#include "host/job_text.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>

static const char *text_of(const cJSON *record, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, key));
    return text ? text : "";
}

static double number_of(const cJSON *record, const char *key) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(record, key);
    return cJSON_IsNumber(item) ? item->valuedouble : 0;
}

static bool flag_of(const cJSON *record, const char *key) {
    return cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(record, key));
}

static const char *kept(struct job *job, const char *text) {
    return job_printf(job, "%s", text);
}

static string_vector texts_of(struct job *job, const cJSON *record, const char *key) {
    string_vector texts = {0};
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItemCaseSensitive(record, key)) {
        if (cJSON_IsString(item))
            VECTOR_PUSH(job, texts, kept(job, item->valuestring));
    }
    return texts;
}

static struct device_description device_of(struct job *job, const cJSON *record) {
    return (struct device_description){
        .name = kept(job, text_of(record, "device_name")),
        .device = kept(job, text_of(record, "device")),
        .driver = kept(job, text_of(record, "driver")),
        .driver_version = kept(job, text_of(record, "driver_version")),
        .driver_info = kept(job, text_of(record, "driver_info")),
    };
}

static void read_untimed(struct comparison *comparison, const cJSON *record) {
    const char *reason = text_of(record, "reason");
    uint32_t i = 0;
    while (i < comparison->untimed.count && strcmp(comparison->untimed.items[i].reason, reason) != 0)
        i++;
    if (i == comparison->untimed.count)
        VECTOR_PUSH(comparison->job, comparison->untimed,
                    (struct untimed_work){.reason = kept(comparison->job, reason)});
    comparison->untimed.items[i].commands += number_of(record, "commands");
}

static void read_creation(struct job *job, struct pipeline *pipeline, const cJSON *record, enum side side) {
    VECTOR_PUSH(job, pipeline->creation_nanoseconds[side], number_of(record, "nanoseconds"));
    if (pipeline->kind)
        return;
    pipeline->kind = kept(job, text_of(record, "kind"));
    pipeline->shaders = texts_of(job, record, "shaders");
    pipeline->stages = texts_of(job, record, "stages");
    pipeline->specialization = texts_of(job, record, "specialization");
    string_vector names = texts_of(job, record, "shader_names");
    for (uint32_t i = 0; i < names.count; i++)
        if (*names.items[i])
            pipeline->name =
                pipeline->name ? job_printf(job, "%s + %s", pipeline->name, names.items[i]) : names.items[i];
    if (pipeline->stages.count != pipeline->shaders.count)
        pipeline->stages.count = pipeline->shaders.count = 0;
}

static void read_statistic(struct job *job, struct pipeline *pipeline, const cJSON *record, enum side side) {
    const char *executable = text_of(record, "executable");
    const char *name = text_of(record, "name");
    uint32_t i = 0;
    while (i < pipeline->statistics.count &&
           (strcmp(pipeline->statistics.items[i].name, name) != 0 ||
            strcmp(pipeline->statistics.items[i].executable, executable) != 0))
        i++;
    if (i == pipeline->statistics.count)
        VECTOR_PUSH(job, pipeline->statistics,
                    (struct driver_statistic){.executable = kept(job, executable), .name = kept(job, name)});
    if (!pipeline->statistics.items[i].values[side])
        pipeline->statistics.items[i].values[side] = kept(job, text_of(record, "value"));
}

static void read_pipeline_record(struct comparison *comparison, const cJSON *record, enum side side) {
    const char *event = text_of(record, "event");
    struct pipeline *pipeline = comparison_pipeline(comparison, text_of(record, "pipeline"));
    if (strcmp(event, "time") == 0) {
        struct gpu_time time = {number_of(record, "nanoseconds"), number_of(record, "commands")};
        comparison_add_time(comparison, pipeline, side, time, flag_of(record, "first_use"),
                            number_of(record, "window_nanoseconds") / 1e9);
    } else if (strcmp(event, "pipeline") == 0) {
        read_creation(comparison->job, pipeline, record, side);
    } else if (strcmp(event, "statistic") == 0) {
        read_statistic(comparison->job, pipeline, record, side);
    } else if (strcmp(event, "name") == 0) {
        pipeline->name = kept(comparison->job, text_of(record, "name"));
    }
}

void comparison_read(struct comparison *comparison, const char *path, enum side side) {
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) >= 0;) {
        cJSON *record = cJSON_Parse(line);
        const char *event = text_of(record, "event");
        if (*text_of(record, "pipeline"))
            read_pipeline_record(comparison, record, flag_of(record, "twin") ? SIDE_B : side);
        else if (strcmp(event, "untimed") == 0)
            read_untimed(comparison, record);
        else if (strcmp(event, "device") == 0 && !comparison->device.name)
            comparison->device = device_of(comparison->job, record);
        cJSON_Delete(record);
    }
    free(line);
    fclose(file);
}
