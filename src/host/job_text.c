#include "host/job_text.h"

#include "host/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *job_string(struct job *job, const char *string) {
    return job_copy(job, string, strlen(string) + 1, 1);
}

char *job_vprintf(struct job *job, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    size_t size = length < 0 ? SIZE_MAX : (size_t)length + 1;
    char *text = job_alloc(job, size, 1);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *job_printf(struct job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = job_vprintf(job, format, arguments);
    va_end(arguments);
    return text;
}

static void copy_string(struct job *job, void *context) {
    char **string = context;
    *string = job_string(job, *string);
}

char *job_adopt_string(struct job *job, char *string) {
    char *copy = string;
    bool copied = string && job_try(job, copy_string, &copy);
    free(string);
    if (!copied)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    return copy;
}

const char *printable(struct job *job, const char *text) {
    char *copy = job_string(job, text);
    text_make_printable(copy);
    return copy;
}

bool strings_contain(const string_vector *strings, const char *string) {
    for (uint32_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], string) == 0)
            return true;
    return false;
}

bool strings_add_new(struct job *job, string_vector *strings, const char *string) {
    if (strings_contain(strings, string))
        return false;
    const char *copy = job_string(job, string);
    VECTOR_PUSH(job, *strings, copy);
    return true;
}
