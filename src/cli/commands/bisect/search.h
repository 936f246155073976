/* Finds a smallest set of items that is enough, in about log2(count) trials for each item that it needs. */
#pragma once

#include "host/job_text.h"

typedef bool is_enough_function(void *context, const string_vector *chosen);

/*
 * All of `items` must be enough, and none of them must not be. No item of the result can be left out, and
 * of several such sets it prefers the one whose items come early.
 */
string_vector search_needed(struct job *job, string_vector items, is_enough_function *is_enough,
                            void *context);

/*
 * For when all of `items` are not enough, because some do harm: looks for a part that is, and returns an
 * empty one if it finds none. It is sure to part one needed item from one harmful one. Among a few items it
 * also finds one needed among many harmful, and the reverse.
 */
string_vector search_harmless(struct job *job, string_vector items, is_enough_function *is_enough,
                              void *context);
