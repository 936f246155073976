#include "cli/commands/opt/batch.h"

#include "cli/support/command.h"
#include "cli/support/console.h"
#include "cli/support/file_kind.h"
#include "cli/support/user_file.h"
#include "host/report.h"
#include "host/workspace.h"
#include "os/clock.h"
#include "os/strings.h"
#include "os/thread.h"
#include "spv/module.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    PROGRESS_NANOSECONDS = 100000000,
};

/* One file on its way through. */
struct task {
    const struct opt_batch *batch;
    const struct opt_file *file;
    struct file_contents input;
    vkhone_options options;
    vkhone_result *result;
    vkhone_status status;
    struct shader_record record;
};

/* What the threads share. */
struct progress {
    const struct opt_batch *batch;
    atomic_uint started;
    _Atomic uint64_t next_display;
    atomic_bool failed, misused, substituted;
};

static void say_lines(const char *file, const char *lines) {
    for (size_t length; lines && (length = strcspn(lines, "\n")); lines += length + 1)
        say_warning("%s: %.*s", file, (int)length, lines);
}

/* Only the optimizer reads enough of a module to notice that it was cut off between two instructions. */
static void check_completeness(struct job *job, const struct spv_module *module) {
    bool has_memory_model = false, awaits_function_end = false;
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst);) {
        has_memory_model |= inst.opcode == SpvOpMemoryModel;
        if (inst.opcode == SpvOpEntryPoint || inst.opcode == SpvOpFunction || inst.opcode == SpvOpFunctionEnd)
            awaits_function_end = inst.opcode != SpvOpFunctionEnd;
    }
    if (!has_memory_model)
        spv_malformed(job, module->word_count, "the module has no OpMemoryModel");
    if (awaits_function_end)
        spv_malformed(job, module->word_count, "the module ends before its functions do");
}

static void examine_module(struct job *job, void *context) {
    struct task *task = context;
    const struct opt_batch *batch = task->batch;
    struct spv_module module = spv_open(job, task->input.bytes, task->input.size);
    if (!batch->optimizes)
        check_completeness(job, &module);
    if (batch->target && module.version > batch->target_version)
        job_fail(job, VKHONE_MALFORMED, "word %d: SPIR-V 1.%u is too new for --target-env %s",
                 SPV_HEADER_VERSION, module.version >> 8 & 0xff, batch->target);
    if (batch->target && batch->target_version < SPV_VERSION_1_3)
        task->options.missing_capabilities |= VKHONE_CAPABILITY_SUBGROUPS;
    task->options.spec_value_count = batch->spec_request_count;
    if (batch->spec_request_count)
        task->options.spec_values = spec_values_resolve(job, task->input.bytes, task->input.size,
                                                        batch->spec_requests, batch->spec_request_count);
}

/* Reads the header itself, because a module that is only copied may be one that spv_open declines. */
static bool exceeds_id_bound(const struct task *task) {
    const void *optimized = vkhone_result_code(task->result, NULL);
    uint32_t header[SPV_HEADER_WORDS];
    if (!task->batch->max_id_bound || task->input.size < sizeof header)
        return false;
    memcpy(header, optimized ? optimized : task->input.bytes, sizeof header);
    uint32_t bound = header[SPV_HEADER_BOUND];
    if (header[SPV_HEADER_MAGIC] != SPV_MAGIC)
        bound = __builtin_bswap32(bound);
    return bound > task->batch->max_id_bound;
}

static void optimize(struct task *task, struct job *job) {
    uint64_t start = clock_nanoseconds();
    if (job_try(job, examine_module, task)) {
        task->result = vkhone_optimize(task->input.bytes, task->input.size, &task->options);
        task->status = vkhone_result_status(task->result);
        task->record.reason = vkhone_result_reason(task->result);
        task->record.warnings = vkhone_result_warnings(task->result);
    } else {
        task->status = job->status;
        task->record.reason = job->reason;
    }
    task->record.nanoseconds = clock_nanoseconds() - start;
    if (task->status != VKHONE_MALFORMED && exceeds_id_bound(task)) {
        task->status = VKHONE_MALFORMED;
        task->record.reason = "the output's id bound would be above --max-id-bound";
    }
}

/* Writes the output, or says why there is none. Returns the exit status. */
static int deliver(struct task *task) {
    const char *name = user_file_name(task->file->input);
    if (task->status == VKHONE_BAD_OPTIONS) {
        say_error("%s: %s", name, task->record.reason);
        return EXIT_USAGE;
    }
    if (task->status == VKHONE_MALFORMED ||
        (task->status == VKHONE_INTERNAL_ERROR && task->options.flags & VKHONE_VALIDATE)) {
        const char *kind = file_kind_mistaken(task->input.bytes, task->input.size);
        if (kind)
            say_error("%s: %s (%s)", name, kind, task->record.reason);
        else
            say_error("%s: %s", name, task->record.reason);
        return EXIT_FAILURE;
    }
    const void *code = task->input.bytes;
    task->record.bytes_out = task->input.size;
    if (task->status == VKHONE_OK)
        code = vkhone_result_code(task->result, &task->record.bytes_out);
    else
        say_warning("%s: left unchanged: %s", name, task->record.reason);
    say_lines(name, task->record.warnings);
    return user_file_write(task->file->output, code, task->record.bytes_out) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void record_rewrites(struct buffer *record, const vkhone_result *result) {
    record_begin_object(record, "rewrites");
    const vkhone_pass_info *pass;
    for (size_t i = 0; (pass = vkhone_pass(i)); i++) {
        uint32_t count = vkhone_result_rewrites(result, pass->name);
        if (count)
            record_number(record, pass->name, count);
    }
    if (vkhone_result_rewrites(result, "substitute"))
        record_number(record, "substitute", vkhone_result_rewrites(result, "substitute"));
    record_end_object(record);
}

static bool report(struct task *task) {
    task->record.hash = hash_bytes(task->input.bytes, task->input.size);
    task->record.bytes_in = task->input.size;
    task->record.result = task->status == VKHONE_OK ? SHADER_OPTIMIZED : SHADER_SKIPPED;
    struct buffer record = record_begin_shader("shader", &task->record);
    record_string(&record, "file", task->file->input);
    record_rewrites(&record, task->result);
    record_end(&record);
    int error = record.failed ? ENOMEM : file_write(*task->batch->report, record.text, record.length);
    buffer_free(&record);
    if (error)
        say_error("cannot write the report: %s", error_text(error));
    return !error;
}

static int process_file(struct progress *progress, const struct opt_file *file, struct workspace *workspace) {
    const struct opt_batch *batch = progress->batch;
    struct task task = {.batch = batch, .file = file, .options = batch->options};
    task.options.allocator = workspace_allocator(workspace);
    if (!user_file_read(file->input, &task.input))
        return EXIT_FAILURE;
    struct job job;
    job_init(&job, NULL);
    optimize(&task, &job);
    say_lines(user_file_name(file->input), job.warnings);
    int status = deliver(&task);
    if (batch->report && !report(&task) && status == EXIT_SUCCESS)
        status = EXIT_FAILURE;
    if (vkhone_result_rewrites(task.result, "substitute"))
        progress->substituted = true;
    vkhone_result_destroy(task.result);
    job_finish(&job);
    free(task.input.bytes);
    return status;
}

static void work(void *context) {
    struct progress *progress = context;
    const struct opt_batch *batch = progress->batch;
    struct workspace workspace = {0};
    for (unsigned index; (index = progress->started++) < batch->file_count;) {
        uint64_t now = clock_nanoseconds();
        if (batch->file_count > 1 && batch->options.print_ir) {
            say("the IR of %s:", batch->files[index].input);
        } else if (batch->file_count > 1 && now >= progress->next_display) {
            progress->next_display = now + PROGRESS_NANOSECONDS;
            progress_show("optimizing %u of %u", index + 1, batch->file_count);
        }
        int status = process_file(progress, &batch->files[index], &workspace);
        if (status != EXIT_SUCCESS)
            *(status == EXIT_USAGE ? &progress->misused : &progress->failed) = true;
    }
    workspace_finish(&workspace);
}

int opt_batch_run(const struct opt_batch *batch) {
    heap_keep_freed_memory(); /* each file would otherwise fault its pages in again */
    struct progress progress = {.batch = batch};
    threads_run(batch->thread_count < batch->file_count ? batch->thread_count : batch->file_count, work,
                &progress);
    progress_end();
    if (progress.misused)
        return EXIT_USAGE;
    if (!progress.failed && !progress.substituted)
        for (size_t i = 0; i < batch->options.substitute_count; i++)
            say_warning("no function in %s fits an instruction, so nothing was replaced",
                        batch->options.substitutes[i].name);
    return progress.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
