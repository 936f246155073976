/*
 * Hands the shaders to workers in batches, and follows their records. A worker serves one side, under the
 * layer with that side's settings, so what is measured is what a program would get. When one crashes or
 * hangs, the shader that it was at gets the blame, and the rest of its batch goes to the next.
 */
#include "cli/commands/stats/study.h"

#include "cli/commands/stats/worker/worker.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "os/clock.h"
#include "os/self.h"
#include "os/terminal.h"

#include <stdlib.h>

enum {
    MIN_BATCH = 4, /* a worker costs about as much to start as a few shaders do to compile */
    MAX_BATCH = 64,
    MAX_REPORT_SIZE = 1 << 28,
    SECONDS_BETWEEN_LOGGED_PROGRESS = 10,
};

#define POLL_SECONDS 0.05
#define MESSAGE_PREFIX "vkhone: "

/* A cache would answer in place of the compiler. */
static const char *const without_caches[] = {"MESA_SHADER_CACHE_DISABLE=true",
                                             "VK_ENABLE_PIPELINE_CACHE=false", "__GL_SHADER_DISK_CACHE=0"};

struct worker {
    struct process *process; /* NULL while there is none */
    enum side side;
    const char *batch_path, *report_path, *output_path;
    u32_vector batch; /* indices of subjects */
    uint32_t done;
    size_t bytes_read;
    double last_heard;
    bool is_ready, has_layer, has_hung;
};

struct pool {
    struct study *study;
    string_vector command;
    struct worker *workers;
    u32_vector waiting[SIDE_COUNT]; /* indices of subjects, the next one last */
    uint32_t done, total;
    double last_logged;
    string_vector messages; /* that were passed on */
    bool has_failed;
};

static double now(void) {
    return (double)clock_nanoseconds() * 1e-9;
}

/* ---- Starting ---- */

static bool write_batch(const struct study *study, const struct worker *worker) {
    cJSON *batch = cJSON_CreateObject();
    cJSON_AddStringToObject(batch, "device", study->device_wanted);
    cJSON_AddStringToObject(batch, "application", study->application);
    cJSON_AddStringToObject(batch, "engine", study->engine);
    cJSON *shaders = cJSON_AddArrayToObject(batch, "shaders");
    for (uint32_t i = 0; i < worker->batch.count; i++) {
        const struct subject *subject = &study->subjects.items[worker->batch.items[i]];
        cJSON *shader = cJSON_CreateObject();
        cJSON_AddStringToObject(shader, "file", subject->source);
        cJSON_AddStringToObject(shader, "entry_point", subject->entry_point);
        cJSON_AddNumberToObject(shader, "stage", subject->stage);
        cJSON_AddRawToObject(shader, "specialization", subject->specialization);
        cJSON_AddItemToArray(shaders, shader);
    }
    char *printed = cJSON_PrintUnformatted(batch);
    cJSON_Delete(batch);
    const char *text = job_adopt_string(study->job, printed);
    return user_file_write(worker->batch_path, text, strlen(text));
}

/* Batches shrink towards the end, so that the workers finish together. The sides keep pace with each other.
 */
static void take_batch(struct pool *pool, struct worker *worker) {
    worker->side = pool->waiting[SIDE_A].count >= pool->waiting[SIDE_B].count ? SIDE_A : SIDE_B;
    u32_vector *waiting = &pool->waiting[worker->side];
    uint32_t size = waiting->count / pool->study->worker_count;
    size = size < MIN_BATCH ? MIN_BATCH : size > MAX_BATCH ? MAX_BATCH : size;
    worker->batch.count = 0;
    while (waiting->count && worker->batch.count < size)
        VECTOR_PUSH(pool->study->job, worker->batch, VECTOR_POP(*waiting));
}

static void start_worker(struct pool *pool, struct worker *worker) {
    struct job *job = pool->study->job;
    take_batch(pool, worker);
    worker->done = worker->bytes_read = 0;
    worker->is_ready = worker->has_layer = worker->has_hung = false;
    worker->last_heard = now();
    (void)file_remove(worker->report_path);
    pool->has_failed = !write_batch(pool->study, worker);
    if (pool->has_failed)
        return;
    string_vector environment = {0};
    VECTOR_APPEND(job, environment, without_caches, COUNT_OF(without_caches));
    VECTOR_PUSH(job, environment, job_printf(job, STATS_BATCH_VARIABLE "=%s", worker->batch_path));
    VECTOR_PUSH(job, environment, NULL);
    struct launch launch = pool->study->sides[worker->side];
    launch.environment = environment.items;
    struct process_request request = {.arguments = (char *const *)pool->command.items,
                                      .variables = launch_variables(job, &launch, worker->report_path),
                                      .input = null_device_path,
                                      .output = worker->output_path,
                                      .errors = worker->output_path,
                                      .unattended = true};
    int error = process_start(&request, &worker->process);
    if (error) {
        say_error("cannot run %s: %s", pool->command.items[0], error_text(error));
        pool->has_failed = true;
    }
}

/* ---- Listening ---- */

static struct build *current_build(const struct pool *pool, const struct worker *worker) {
    return &pool->study->subjects.items[worker->batch.items[worker->done]].builds[worker->side];
}

static void take_compiler(struct pool *pool, struct worker *worker, const cJSON *record) {
    struct study *study = pool->study;
    const char *error = field_text(record, "error");
    worker->is_ready = !*error && worker->has_layer;
    if (*error && !pool->has_failed)
        say_error("%s", error);
    else if (!worker->has_layer && !pool->has_failed)
        launch_explain_absence(&(struct launch){.program = (char *[]){"vkhone stats", NULL}});
    pool->has_failed |= !worker->is_ready;
    study->device = printable(study->job, field_text(record, "name"));
    study->driver = printable(study->job, field_text(record, "driver"));
    study->has_statistics = field_flag(record, "has_statistics");
}

/* A shader that is specialized has two records, and the later one is about what the pipeline got. */
static void take_rewrite(struct job *job, struct build *build, const cJSON *record) {
    build->skipped =
        field_is(record, "result", "skipped") ? printable(job, field_text(record, "reason")) : NULL;
    const cJSON *rule;
    cJSON_ArrayForEach(rule, cJSON_GetObjectItem(record, "rules")) if (cJSON_IsString(rule))
        strings_add_new(job, &build->rules, rule->valuestring);
}

static void take_result(struct job *job, struct build *build, const cJSON *record) {
    build->error = *field_text(record, "error") ? printable(job, field_text(record, "error")) : NULL;
    build->nanoseconds = field_number(record, "nanoseconds");
    const cJSON *statistic;
    cJSON_ArrayForEach(statistic, cJSON_GetObjectItem(record, "statistics")) {
        const char *text = job_string(job, field_text(statistic, "value"));
        VECTOR_PUSH(
            job, build->statistics,
            (struct statistic){printable(job, field_text(statistic, "name")), text, strtod(text, NULL)});
    }
}

static void take_record(struct pool *pool, struct worker *worker, const cJSON *record) {
    if (field_is(record, "event", "compiler"))
        take_compiler(pool, worker, record);
    worker->has_layer |= field_is(record, "event", "device");
    if (!worker->is_ready || worker->done == worker->batch.count)
        return;
    struct build *build = current_build(pool, worker);
    if (field_is(record, "event", "compiling")) { /* what came before was about the partners */
        *build = (struct build){0};
    } else if (field_is(record, "event", "shader")) {
        take_rewrite(pool->study->job, build, record);
    } else if (field_is(record, "event", "compiled")) {
        take_result(pool->study->job, build, record);
        worker->done++;
        pool->done++;
    }
}

static void listen_to(struct pool *pool, struct worker *worker) {
    struct file_contents report;
    if (file_read(worker->report_path, MAX_REPORT_SIZE, &report) != 0)
        return;
    for (const char *end;
         worker->bytes_read < report.size && (end = strchr(report.bytes + worker->bytes_read, '\n'));
         worker->bytes_read = (size_t)(end + 1 - report.bytes)) {
        cJSON *record = cJSON_ParseWithOpts(report.bytes + worker->bytes_read, NULL, false);
        take_record(pool, worker, record);
        cJSON_Delete(record);
        worker->last_heard = now();
    }
    free(report.bytes);
}

/* Passes the layer's warnings on, each once. Returns the driver's last words, such as a failed assertion. */
static const char *read_output(struct pool *pool, const struct worker *worker) {
    struct job *job = pool->study->job;
    struct file_contents output;
    (void)file_read(worker->output_path, MAX_REPORT_SIZE, &output);
    const char *last = "";
    for (char *rest = output.bytes, *line; (line = string_cut(&rest, "\n"));) {
        if (strncmp(line, MESSAGE_PREFIX, strlen(MESSAGE_PREFIX)) != 0)
            last = *line ? line : last;
        else if (strings_add_new(job, &pool->messages, line))
            say("%s", line + strlen(MESSAGE_PREFIX));
    }
    last = *last ? printable(job, job_printf(job, "; it last printed: %.200s", last)) : "";
    free(output.bytes);
    return last;
}

/* ---- Ending ---- */

static const char *describe_end(struct study *study, const struct worker *worker,
                                struct process_outcome outcome) {
    if (worker->has_hung)
        return job_printf(study->job, "the driver took more than %u s (--timeout)", study->timeout_seconds);
    if (outcome.cause)
        return job_printf(study->job, "the driver crashed (%s)", process_cause_text(outcome.cause));
    return job_printf(study->job, "the driver ended the process with status %d", outcome.status);
}

static void finish_worker(struct pool *pool, struct worker *worker) {
    struct study *study = pool->study;
    struct process_outcome outcome = process_finish(worker->process);
    worker->process = NULL;
    if (outcome.interruption)
        study->interruption = outcome.interruption;
    if (study->interruption || pool->has_failed)
        return;
    listen_to(pool, worker);
    const char *last_words = read_output(pool, worker);
    if (pool->has_failed || worker->done == worker->batch.count)
        return;
    const char *error = job_printf(study->job, "%s%s", describe_end(study, worker, outcome), last_words);
    if (!worker->is_ready) {
        say_error("cannot make a device: %s", error);
        pool->has_failed = true;
        return;
    }
    /* An earlier shader may have damaged the process, so only a crash at the head of a batch counts. */
    if (worker->has_hung || worker->done == 0) {
        current_build(pool, worker)->error = error;
        worker->done++;
        pool->done++;
    }
    while (worker->batch.count > worker->done)
        VECTOR_PUSH(study->job, pool->waiting[worker->side], VECTOR_POP(worker->batch));
}

/* Returns whether it is at work. */
static bool tend(struct pool *pool, struct worker *worker) {
    struct study *study = pool->study;
    if (worker->process && process_wait(worker->process, POLL_SECONDS / study->worker_count)) {
        finish_worker(pool, worker);
    } else if (worker->process) {
        listen_to(pool, worker);
        worker->has_hung |= now() - worker->last_heard > study->timeout_seconds;
        if (worker->has_hung || pool->has_failed || study->interruption)
            process_kill(worker->process);
    }
    if (!worker->process && !pool->has_failed && !study->interruption &&
        pool->waiting[SIDE_A].count + pool->waiting[SIDE_B].count)
        start_worker(pool, worker);
    return worker->process;
}

static void show_progress(struct pool *pool) {
    void (*show)(const char *format, ...) = progress_show;
    if (!terminal_is(STANDARD_ERROR)) {
        if (now() - pool->last_logged < SECONDS_BETWEEN_LOGGED_PROGRESS)
            return;
        pool->last_logged = now();
        show = say;
    }
    show("compiled %u of %u shaders", pool->done / SIDE_COUNT, pool->total / SIDE_COUNT);
}

static string_vector worker_command(struct job *job) {
    struct string_list words;
    int error = self_command(&words);
    if (error)
        job_fail(job, VKHONE_INTERNAL_ERROR, "cannot find this program's own file: %s", error_text(error));
    string_vector command = {0};
    for (size_t i = 0; i < words.count; i++)
        VECTOR_PUSH(job, command, job_string(job, words.items[i]));
    string_list_free(&words);
    VECTOR_PUSH(job, command, "stats");
    VECTOR_PUSH(job, command, NULL);
    return command;
}

bool study_compile(struct study *study) {
    struct job *job = study->job;
    struct pool pool = {study, worker_command(job), JOB_NEW(job, struct worker, study->worker_count),
                        .last_logged = now()};
    for (uint32_t i = study->subjects.count; i-- > 0;)
        for (enum side side = 0; study->subjects.items[i].source && side < SIDE_COUNT; side++, pool.total++)
            VECTOR_PUSH(job, pool.waiting[side], i);
    for (unsigned i = 0; i < study->worker_count; i++)
        pool.workers[i] =
            (struct worker){.batch_path = job_printf(job, "%s/batch-%u.json", study->scratch, i),
                            .report_path = job_printf(job, "%s/report-%u.jsonl", study->scratch, i),
                            .output_path = job_printf(job, "%s/output-%u", study->scratch, i)};
    for (bool is_busy = true; is_busy; show_progress(&pool)) {
        is_busy = false;
        for (unsigned i = 0; i < study->worker_count; i++)
            is_busy |= tend(&pool, &pool.workers[i]);
    }
    progress_end();
    return !pool.has_failed && !study->interruption;
}
