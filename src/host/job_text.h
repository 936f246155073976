/* Strings in a job's memory. */
#pragma once

#include "base/vector.h"

#include <stdarg.h>

typedef VECTOR(const char *) string_vector;

char *job_string(struct job *job, const char *string); /* a copy */
char *job_printf(struct job *job, const char *format, ...) PRINTF_LIKE(2);
char *job_vprintf(struct job *job, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Moves a string from the heap into the job, and frees it whatever happens. NULL means no memory. */
char *job_adopt_string(struct job *job, char *string);

/* A copy that has been through text_make_printable. */
const char *printable(struct job *job, const char *text);

bool strings_contain(const string_vector *strings, const char *string);

/* Adds a copy of the string unless it is there already. Returns whether it did. */
bool strings_add_new(struct job *job, string_vector *strings, const char *string);
