/* The report as one JSON object, which docs/ab.md describes. cJSON ignores additions to a NULL parent. */
#include "ab/wording.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

static const char *const side_keys[] = {[SIDE_A] = "a", [SIDE_B] = "b", [SIDE_COUNT] = "both"};

static cJSON *append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void add_text_or_null(cJSON *object, const char *key, const char *text) {
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void add_texts(cJSON *object, const char *key, string_vector texts) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (uint32_t i = 0; i < texts.count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(texts.items[i]));
}

static void add_result(cJSON *object, const struct result *result) {
    cJSON_AddNumberToObject(object, "speedup", result->estimate.speedup);
    cJSON_AddNumberToObject(object, "low", result->estimate.low);
    cJSON_AddNumberToObject(object, "high", result->estimate.high);
    cJSON_AddStringToObject(object, "verdict", verdict_name(estimate_verdict(result->estimate)));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        cJSON *times = cJSON_AddObjectToObject(object, side_keys[side]);
        cJSON_AddNumberToObject(times, "nanoseconds", result->nanoseconds[side]);
        cJSON *samples = cJSON_AddArrayToObject(times, "samples");
        for (uint32_t i = 0; i < result->pairs.count; i++)
            cJSON_AddItemToArray(samples,
                                 cJSON_CreateNumber(pair_nanoseconds(&result->pairs.items[i], side)));
    }
}

static void add_identity(cJSON *object, const struct pipeline *pipeline) {
    cJSON_AddStringToObject(object, "pipeline", pipeline->key);
    add_text_or_null(object, "name", pipeline->name);
    add_text_or_null(object, "kind", pipeline->kind);
    add_texts(object, "shaders", pipeline->shaders);
    add_texts(object, "stages", pipeline->stages);
    add_texts(object, "specialization", pipeline->specialization);
    if (pipeline->series != SERIES_PASS)
        return;
    cJSON_AddNumberToObject(object, "pipeline_count", pipeline->member_count);
    cJSON *members = cJSON_AddArrayToObject(object, "members");
    for (uint32_t i = 0; i < pipeline->members.count; i++) {
        cJSON *member = append_object(members);
        cJSON_AddStringToObject(member, "pipeline", pipeline->members.items[i]->key);
        add_text_or_null(member, "name", pipeline->members.items[i]->name);
        add_texts(member, "shaders", pipeline->members.items[i]->shaders);
    }
}

static void add_pipeline(cJSON *object, const struct comparison *comparison,
                         const struct pipeline *pipeline) {
    add_identity(object, pipeline);
    cJSON_AddNumberToObject(object, "share", comparison_share(comparison, pipeline));
    add_result(object, &pipeline->result);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (pipeline_creation_time(pipeline, side) >= 0)
            cJSON_AddNumberToObject(cJSON_GetObjectItem(object, side_keys[side]), "creation_nanoseconds",
                                    pipeline_creation_time(pipeline, side));
    cJSON *statistics = cJSON_AddArrayToObject(object, "statistics");
    for (uint32_t i = 0; i < pipeline->statistics.count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics.items[i];
        cJSON *row = append_object(statistics);
        cJSON_AddStringToObject(row, "executable", statistic->executable);
        cJSON_AddStringToObject(row, "name", statistic->name);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            add_text_or_null(row, side_keys[side], statistic->values[side]);
    }
}

static void add_experiment(cJSON *root, const struct ab_report *report) {
    static const char *const outputs[] = {[OUTPUT_UNCHECKED] = "unchecked",
                                          [OUTPUT_SAME] = "same",
                                          [OUTPUT_DIFFERENT] = "different",
                                          [OUTPUT_UNSTABLE] = "unstable"};
    const struct comparison *comparison = &report->comparison;
    cJSON *program = cJSON_AddArrayToObject(root, "program");
    for (char *const *word = report->program; *word; word++)
        cJSON_AddItemToArray(program, cJSON_CreateString(*word));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        cJSON_AddStringToObject(root, side_keys[side], report->labels[side]);
    add_text_or_null(root, "device", comparison->device.name);
    add_text_or_null(root, "driver", comparison->device.driver_info);
    cJSON_AddBoolToObject(root, "live", comparison->live);
    cJSON_AddBoolToObject(root, "by_pass", comparison->is_by_pass);
    cJSON_AddNumberToObject(root, "pass_coverage", comparison_coverage(comparison));
    cJSON_AddNumberToObject(root, "runs", comparison->pair_count);
    cJSON_AddStringToObject(root, "stopped_because", report->stop_reason);
    cJSON_AddStringToObject(root, "output", outputs[report->output]);
}

static void add_omissions(cJSON *root, const struct ab_report *report) {
    const struct comparison *comparison = &report->comparison;
    cJSON *unpaired = cJSON_AddArrayToObject(root, "unpaired");
    for (uint32_t i = 0; i < comparison->unpaired.count; i++)
        add_identity(append_object(unpaired), comparison->unpaired.items[i]);
    cJSON *untimed = cJSON_AddArrayToObject(root, "untimed");
    for (uint32_t i = 0; i < comparison->untimed.count; i++) {
        cJSON *row = append_object(untimed);
        cJSON_AddStringToObject(row, "reason", comparison->untimed.items[i].reason);
        cJSON_AddNumberToObject(row, "commands", comparison->untimed.items[i].commands);
    }
    cJSON *failures = cJSON_AddArrayToObject(root, "failures");
    for (uint32_t i = 0; i < report->failures.count; i++) {
        cJSON *row = append_object(failures);
        cJSON_AddStringToObject(row, "side", side_keys[report->failures.items[i].side]);
        cJSON_AddStringToObject(row, "reason", report->failures.items[i].reason);
    }
}

void report_write_json(const struct ab_report *report, FILE *stream) {
    const struct comparison *comparison = &report->comparison;
    cJSON *root = cJSON_CreateObject();
    add_experiment(root, report);
    if (result_has_estimate(&comparison->whole))
        add_result(cJSON_AddObjectToObject(root, "whole"), &comparison->whole);
    else
        cJSON_AddNullToObject(root, "whole");
    cJSON *pipelines = cJSON_AddArrayToObject(root, "pipelines");
    for (uint32_t i = 0; i < comparison->compared.count; i++)
        add_pipeline(append_object(pipelines), comparison, comparison->compared.items[i]);
    add_omissions(root, report);

    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    if (!text)
        job_fail(comparison->job, VKHONE_NO_MEMORY, "out of memory");
    fprintf(stream, "%s\n", text);
    free(text);
}
