/* Asks the optimizer what a set of values would do for a shader. */
#pragma once

#include "learn/choose/choose.h"

struct oracle;

/* Fails the job if the optimizer declines the module. It borrows the code and the shader. */
struct oracle *oracle_new(struct job *job, const void *code, size_t size,
                          const struct sampled_shader *shader);

struct appraiser oracle_appraiser(struct oracle *oracle);

/* "push+16=1, 0.1+552=0x3f800000" */
const char *oracle_values_text(struct oracle *oracle, const word_values *values);

/* "count = 1, lights[2].color.x = 0.5". A word whose member has no name is left out. */
const char *oracle_members_text(struct oracle *oracle, const word_values *values);
