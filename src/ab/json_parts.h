/* What the JSON reports share. cJSON ignores additions to a NULL parent. */
#pragma once

#include "ab/comparison.h"

#include <cjson/cJSON.h>
#include <stdio.h>

cJSON *append_object(cJSON *array);
void add_text_or_null(cJSON *object, const char *key, const char *text);

/* The key, name and shaders of a pipeline, or the members of a pass. */
void add_identity(cJSON *object, const struct pipeline *pipeline);

/* What ran where, and what the timestamps missed. */
void add_run(cJSON *root, const struct comparison *comparison, char *const *words);

/* Prints the document, and deletes it. */
void json_finish(struct job *job, cJSON *root, FILE *stream);
