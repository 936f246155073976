/* Strings in a job's memory. */
#pragma once

#include "base/job.h"

#include <stdarg.h>

char *job_printf(struct job *job, const char *format, ...) PRINTF_LIKE(2);
char *job_vprintf(struct job *job, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Moves a string from the heap into the job, and frees it whatever happens. NULL means no memory. */
char *job_adopt_string(struct job *job, char *string);
