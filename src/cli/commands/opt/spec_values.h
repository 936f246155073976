/* Reads --spec ID=VALUE by the type that the constant has in a module. */
#pragma once

#include "base/job.h"

struct spec_request {
    uint32_t id;
    const char *value;
};

/* Splits "ID=VALUE". Returns false unless VALUE is a boolean or a number. */
bool spec_request_parse(const char *text, struct spec_request *request);

/*
 * One value for each request, in the job's memory. Fails the job with VKHONE_BAD_OPTIONS if a value does
 * not fit its constant, and warns on the job of an id that the module lacks.
 */
vkhone_spec_value *spec_values_resolve(struct job *job, const void *code, size_t size,
                                       const struct spec_request *requests, size_t count);
