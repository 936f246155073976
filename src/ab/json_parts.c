#include "ab/json_parts.h"

#include <stdlib.h>

cJSON *append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void add_text_or_null(cJSON *object, const char *key, const char *text) {
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void add_texts(cJSON *object, const char *key, string_vector texts) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (uint32_t i = 0; i < texts.count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(texts.items[i]));
}

void add_identity(cJSON *object, const struct pipeline *pipeline) {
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

void add_run(cJSON *root, const struct comparison *comparison, char *const *words) {
    cJSON *program = cJSON_AddArrayToObject(root, "program");
    for (char *const *word = words; *word; word++)
        cJSON_AddItemToArray(program, cJSON_CreateString(*word));
    add_text_or_null(root, "device", comparison->device.name);
    add_text_or_null(root, "driver", comparison->device.driver_info);
    cJSON_AddBoolToObject(root, "by_pass", comparison_misses_draws(comparison));
    cJSON_AddNumberToObject(root, "pass_coverage", comparison_coverage(comparison));
    cJSON *untimed = cJSON_AddArrayToObject(root, "untimed");
    for (uint32_t i = 0; i < comparison->untimed.count; i++) {
        cJSON *row = append_object(untimed);
        cJSON_AddStringToObject(row, "reason", comparison->untimed.items[i].reason);
        cJSON_AddNumberToObject(row, "commands", comparison->untimed.items[i].commands);
    }
}

void json_finish(struct job *job, cJSON *root, FILE *stream) {
    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    if (!text)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    fprintf(stream, "%s\n", text);
    free(text);
}
