/*
 * observe_tool samples FOLDER          prints what the layer saved, as a line of JSON for each shader
 * observe_tool instrument OUT FILE...  writes OUT/N-M.spv for the Mth entry point of the Nth file
 */
#include "edit/entry.h"
#include "learn/instrument.h"
#include "os/file.h"
#include "rules/rule.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_sample(const struct sample *sample, uint64_t start) {
    printf("{\"milliseconds\": %" PRIu64 ", \"order\": %" PRIu64 ", \"weight\": %" PRIu64 ", \"words\": {",
           (sample->time - start) / 1000000, sample->order, sample->weight);
    for (uint32_t i = 0; i < sample->words.count; i++)
        printf("%s\"%s\": %u", i ? ", " : "", frozen_word_text(sample->words.items[i].word).text,
               sample->words.items[i].bits);
    printf("}}");
}

static void print_shader(struct job *job, const char *folder, const struct sampled_shader *shader) {
    printf("{\"module\": \"%s\", \"entry_point\": \"%s\", \"stage\": %u, \"application\": \"%s\", "
           "\"unobserved\": \"%s\", \"partial\": %d, \"work\": %" PRIu64 ", \"spec\": [",
           samples_module_path(job, folder, shader->hash), shader->entry_point, shader->stage,
           shader->application, shader->unobserved, shader->is_partial, shader->work);
    for (uint32_t i = 0; i < shader->spec_values.count; i++)
        printf("%s[%u, %" PRIu64 "]", i ? ", " : "", shader->spec_values.items[i].id,
               shader->spec_values.items[i].bits);
    printf("], \"samples\": [");
    for (uint32_t i = 0; i < shader->samples.count; i++) {
        printf("%s", i ? ", " : "");
        print_sample(&shader->samples.items[i], shader->start);
    }
    printf("]}\n");
}

static void print_folder(struct job *job, void *folder) {
    sampled_shaders shaders = samples_read(job, folder);
    for (uint32_t i = 0; i < shaders.count; i++)
        print_shader(job, folder, &shaders.items[i]);
    (void)fputs(job->warnings ? job->warnings : "", stderr);
}

struct input {
    const char *output;
    int number;
    struct file_contents file;
};

static void instrument_file(struct job *job, void *context) {
    const struct input *input = context;
    const struct reservoir_address address = {UINT64_C(0x123456789000), UINT64_C(0x123456788000), 100};
    struct spv_module module = spv_open(job, input->file.bytes, input->file.size);
    struct edit *edit = edit_open(job, &module);
    int number = 0;
    for (struct edit_node *entry = edit_first(edit, EDIT_ENTRY_POINTS); entry;
         entry = entry->next, number++) {
        struct instrumentation *plan = instrument_plan(job, &module, edit_string(edit, entry, SPV_ENTRY_NAME),
                                                       stage_bit(edit_entry_model(edit, entry)));
        if (plan->layout.probes.count == 0)
            continue;
        struct spv_module made = instrument_write(plan, address);
        char path[FILENAME_MAX];
        (void)snprintf(path, sizeof path, "%s/%d-%d.spv", input->output, input->number, number);
        if (file_replace(path, made.words, made.word_count * sizeof *made.words, FILE_SHARED))
            job_fail(job, VKHONE_BAD_OPTIONS, "cannot write %s", path);
    }
}

static bool run(void (*step)(struct job *job, void *context), void *context, const char *name) {
    struct job job;
    job_init(&job, NULL);
    bool succeeded = job_try(&job, step, context);
    if (!succeeded)
        (void)fprintf(stderr, "%s: %s\n", name, job.reason);
    job_finish(&job);
    return succeeded;
}

int main(int count, char **arguments) {
    if (count == 3 && strcmp(arguments[1], "samples") == 0)
        return !run(print_folder, arguments[2], arguments[2]);
    bool succeeded = count > 3;
    for (int i = 3; i < count; i++) {
        struct input input = {.output = arguments[2], .number = i - 3};
        succeeded &= file_read(arguments[i], SPV_MAX_BYTES, &input.file) == 0 &&
                     run(instrument_file, &input, arguments[i]);
        free(input.file.bytes);
    }
    return !succeeded;
}
