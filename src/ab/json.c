/* The report as one JSON object, which docs/ab.md describes. */
#include "ab/json_parts.h"
#include "ab/wording.h"

static const char *const side_keys[] = {[SIDE_A] = "a", [SIDE_B] = "b", [SIDE_COUNT] = "both"};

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
    add_run(root, comparison, report->program);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        cJSON_AddStringToObject(root, side_keys[side], report->labels[side]);
    cJSON_AddBoolToObject(root, "live", comparison->live);
    cJSON_AddNumberToObject(root, "runs", comparison->pair_count);
    cJSON_AddStringToObject(root, "stopped_because", report->stop_reason);
    cJSON_AddStringToObject(root, "output", outputs[report->output]);
    cJSON_AddBoolToObject(root, "same_code", report->has_same_code);
}

static void add_omissions(cJSON *root, const struct ab_report *report) {
    const struct comparison *comparison = &report->comparison;
    cJSON *unpaired = cJSON_AddArrayToObject(root, "unpaired");
    for (uint32_t i = 0; i < comparison->unpaired.count; i++)
        add_identity(append_object(unpaired), comparison->unpaired.items[i]);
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
    json_finish(comparison->job, root, stream);
}
