/* Reads the fields of the layer's records. A field that is missing, or of another type, is "", 0 or false. */
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <string.h>

static inline const char *field_text(const cJSON *record, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, key));
    return text ? text : "";
}

static inline double field_number(const cJSON *record, const char *key) {
    const cJSON *field = cJSON_GetObjectItemCaseSensitive(record, key);
    return cJSON_IsNumber(field) ? field->valuedouble : 0;
}

static inline bool field_flag(const cJSON *record, const char *key) {
    return cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(record, key));
}

static inline bool field_is(const cJSON *record, const char *key, const char *text) {
    return strcmp(field_text(record, key), text) == 0;
}
