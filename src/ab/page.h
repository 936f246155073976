/* What the HTML reports share. A page has no script and fetches nothing. */
#pragma once

#include "ab/comparison.h"

#include <stdio.h>

/* Text that is safe in an element and in a quoted attribute. */
const char *escaped(struct job *job, const char *text);

/* All that comes before the body. */
void page_begin(FILE *stream, const char *title);

/* Items of a description list. */
void page_write_program(struct job *job, FILE *stream, char *const *program);
void page_write_device(struct job *job, FILE *stream, const struct device_description *device);

void page_write_caveats(struct job *job, FILE *stream, string_vector caveats);
void page_write_notes(struct job *job, FILE *stream, string_vector notes);

/* A list of the pipeline's hashes and specialization values. */
void page_write_shaders(struct job *job, FILE *stream, const struct pipeline *pipeline);
