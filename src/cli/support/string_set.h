/* Distinct strings in the order of their arrival, in a job's memory. A zeroed set is empty. */
#pragma once

#include "base/word_map.h"
#include "host/job_text.h"

struct string_set {
    string_vector strings;
    struct word_map places; /* by hash, counted from 1 */
};

/* The string's index in `strings`, where a copy is added if it is new. Takes constant time. */
uint32_t string_set_add(struct job *job, struct string_set *set, const char *string);

bool string_set_has(struct job *job, struct string_set *set, const char *string);
