/* Writes the records that tell of programs. These are an observer's functions, with the timing as context. */
#pragma once

#include "track/pipelines.h"

void announce_pipeline(void *context, const struct created_pipeline *created);
void announce_shader_set(void *context, const struct shader_set *set);
void announce_name(void *context, struct program *program, const char *name);
