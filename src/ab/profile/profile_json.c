/* The profile as one JSON object, which docs/profile.md describes. */
#include "ab/json_parts.h"
#include "ab/profile/profile.h"
#include "ab/wording.h"

static void add_creation(cJSON *object, const struct pipeline *pipeline) {
    cJSON_AddNumberToObject(object, "creations", pipeline->creation_count);
    cJSON_AddNumberToObject(object, "creation_nanoseconds", pipeline->all_creation_nanoseconds);
    cJSON *statistics = cJSON_AddArrayToObject(object, "statistics");
    for (uint32_t i = 0; i < pipeline->statistics.count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics.items[i];
        cJSON *row = append_object(statistics);
        cJSON_AddStringToObject(row, "executable", statistic->executable);
        cJSON_AddStringToObject(row, "name", statistic->name);
        cJSON_AddStringToObject(row, "value", statistic_value(statistic, SIDE_A));
    }
}

static void add_rows(struct job *job, cJSON *array, profile_rows rows) {
    for (uint32_t i = 0; i < rows.count; i++) {
        const struct profile_row *row = &rows.items[i];
        cJSON *object = append_object(array);
        add_identity(object, row->pipeline);
        if (!row->pipeline->name)
            cJSON_ReplaceItemInObject(object, "name", cJSON_CreateString(pipeline_title(job, row->pipeline)));
        cJSON_AddNumberToObject(object, "commands", row->commands);
        cJSON_AddNumberToObject(object, "nanoseconds", row->nanoseconds);
        cJSON_AddNumberToObject(object, "share", row->share);
        cJSON_AddNumberToObject(object, "first_use_nanoseconds", row->first_use_nanoseconds);
        cJSON_AddBoolToObject(object, "only_first_uses", row->has_only_first_uses);
        if (row->pipeline->series == SERIES_PIPELINE)
            add_creation(object, row->pipeline);
    }
}

void profile_write_json(const struct profile *profile, FILE *stream) {
    struct job *job = profile->run.job;
    cJSON *root = cJSON_CreateObject();
    add_run(root, &profile->run, profile->program);
    add_text_or_null(root, "failure", profile->failure);
    cJSON_AddNumberToObject(root, "nanoseconds", profile->whole_nanoseconds);
    cJSON_AddNumberToObject(root, "creation_nanoseconds", profile->creation_nanoseconds);
    add_rows(job, cJSON_AddArrayToObject(root, "pipelines"), profile->pipelines);
    add_rows(job, cJSON_AddArrayToObject(root, "passes"), profile->passes);
    json_finish(job, root, stream);
}
