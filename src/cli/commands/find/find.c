/* vkhone find: hides shaders in a running program, and asks the user whether a thing is still there. */
#include "ab/fields.h"
#include "cli/commands/find/narrow.h"
#include "cli/launch/launch.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "host/find_steps.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/terminal.h"
#include "rules/facts.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OUTPUT
};

static const struct command_option options[] = {
    [OUTPUT] = {"--output", "-o", "RULES", "Also write the rule to this file, and save the shader beside it"},
};

enum {
    PAUSES_BEFORE_HINT = 160,
    PAUSES_FOR_OTHER_DEVICES = 8,
    MAX_ANSWER = 16,
};

static const double pause_seconds = 0.025;

struct candidate {
    const cJSON *shader, *reply; /* that listed it */
};

struct search {
    struct job *job;
    struct launch launch;
    const char *output, *folder, *report;
    struct process *process;
    process_cause interruption;
    unsigned step;
    cJSON *listings; /* the replies that have the candidates */
    VECTOR(struct candidate) candidates;
};

/* ---- The program ---- */

static void wait_a_moment(const struct search *search) {
    if (process_wait(search->process, pause_seconds))
        job_fail(search->job, VKHONE_UNSUPPORTED, "%s ended before the search did",
                 search->launch.program[0]);
}

/* An array of the replies to the present step, for the caller to delete. */
static cJSON *read_replies(const struct search *search) {
    cJSON *replies = cJSON_CreateArray();
    if (!replies)
        job_fail(search->job, VKHONE_NO_MEMORY, "out of memory");
    char *path = string_printf(FIND_REPLIES_FORMAT, search->folder);
    struct file_contents file = {0};
    if (path)
        (void)file_read(path, SIZE_MAX, &file);
    for (char *rest = file.bytes, *line; (line = string_cut(&rest, "\n"));) {
        cJSON *reply = cJSON_Parse(line);
        if (field_number(reply, "step") != search->step || !cJSON_AddItemToArray(replies, reply))
            cJSON_Delete(reply);
    }
    free(file.bytes);
    free(path);
    return replies;
}

static bool has_reply(const struct search *search) {
    cJSON *replies = read_replies(search);
    bool has_one = replies->child != NULL;
    cJSON_Delete(replies);
    return has_one;
}

static int compare_lines(const void *a, const void *b) {
    return memcmp(a, b, FIND_LINE_SIZE);
}

/* Hides just these candidates, and waits until the program has drawn without them. */
static void take_step(struct search *search, uint32_t first, uint32_t count) {
    char *lines = JOB_NEW(search->job, char, (size_t)count *FIND_LINE_SIZE + 1);
    for (size_t i = 0; i < count; i++)
        (void)snprintf(lines + i * FIND_LINE_SIZE, FIND_LINE_SIZE + 1, "%-*s\n", HASH_DIGITS,
                       field_text(search->candidates.items[first + i].shader, "hash"));
    qsort(lines, count, FIND_LINE_SIZE, compare_lines);
    (void)file_remove(job_printf(search->job, FIND_REPLIES_FORMAT, search->folder));
    const char *path = job_printf(search->job, FIND_STEP_FORMAT, search->folder, ++search->step);
    int error = file_replace(path, lines, (size_t)count * FIND_LINE_SIZE, FILE_PRIVATE);
    if (error)
        job_fail(search->job, VKHONE_UNSUPPORTED, "cannot write %s: %s", path, error_text(error));
    for (unsigned pauses = 0; !has_reply(search); pauses++) {
        if (pauses == PAUSES_BEFORE_HINT)
            say("waiting for %s",
                file_exists(search->report)
                    ? "a few frames; if the program draws only after a change, resize its window"
                    : "the program to start Vulkan under the layer");
        wait_a_moment(search);
    }
}

static bool is_listed(const struct search *search, uint32_t count, const char *hash) {
    for (uint32_t i = 0; i < count; i++)
        if (field_is(search->candidates.items[i].shader, "hash", hash))
            return true;
    return false;
}

static void list_candidates(struct search *search) {
    take_step(search, 0, 0);
    for (unsigned pauses = 0; pauses < PAUSES_FOR_OTHER_DEVICES; pauses++)
        wait_a_moment(search);
    search->listings = read_replies(search);
    for (const cJSON *reply = search->listings->child; reply; reply = reply->next) {
        const cJSON *list = cJSON_GetObjectItemCaseSensitive(reply, "candidates");
        uint32_t of_others = search->candidates.count;
        for (const cJSON *shader = list ? list->child : NULL; shader; shader = shader->next)
            if (!is_listed(search, of_others, field_text(shader, "hash")))
                VECTOR_PUSH(search->job, search->candidates, (struct candidate){shader, reply});
        if (!field_flag(reply, "hides_recorded_work"))
            say_warning("%s lacks conditional rendering, so work that is recorded only once cannot be hidden",
                        field_text(reply, "device_name"));
    }
    if (!search->candidates.count)
        job_fail(search->job, VKHONE_UNSUPPORTED, "the program drew with no shader that the layer knows");
}

/* ---- The user ---- */

/* Keeps the start of the next line, without its spaces. Returns false at the end of the input. */
static bool read_answer(const struct search *search, char answer[MAX_ANSWER]) {
    size_t length = 0;
    int c;
    while (!terminal_has_input())
        wait_a_moment(search);
    do {
        c = getchar();
        if (c > ' ' && length + 1 < MAX_ANSWER)
            answer[length++] = (char)c;
    } while (c != '\n' && c != EOF);
    answer[length] = '\0';
    return c != EOF || length;
}

static bool is_word(const char *answer, const char *word) {
    return string_equals_in_any_case(answer, word) ||
           string_equals_in_any_case(answer, (const char[]){word[0], '\0'});
}

static enum sighting ask(const struct search *search, const char *question) {
    static const char *const words[] = {
        [SIGHTING_THERE] = "yes", [SIGHTING_GONE] = "no", [SIGHTING_UNCLEAR] = "unclear"};
    for (char answer[MAX_ANSWER];; say("answer y for yes, n for no, u for unclear, or q to quit")) {
        say("%s [y/n/u/q]", question);
        if (!read_answer(search, answer) || is_word(answer, "quit"))
            job_fail(search->job, VKHONE_UNSUPPORTED, "the search was given up%s",
                     *answer ? "" : ", since the input ended");
        for (size_t sighting = 0; sighting < COUNT_OF(words); sighting++)
            if (is_word(answer, words[sighting]))
                return (enum sighting)sighting;
    }
}

static enum sighting look(void *context, uint32_t first, uint32_t count, uint32_t suspects) {
    struct search *search = context;
    take_step(search, first, count);
    return ask(search, job_printf(search->job, "hiding %u of %u shader%s: is it still there?", count,
                                  suspects, plural(suspects)));
}

static void start_again(void *context) {
    (void)context;
    say("halving found nothing, so the other shaders are now hidden one at a time");
}

/* ---- The result ---- */

static const char *rule_for(struct job *job, struct candidate found) {
    const char *hash = field_text(found.shader, "hash");
    const char *key = *field_text(found.reply, "application") ? "application" : "executable";
    return job_printf(job,
                      "# Written by vkhone find. To mend the shader, put 'passes', 'substitute' or 'replace' "
                      "in the place of "
                      "'hide'.\n[found-%.8s]\n%s = %s\nshader = %s\nhide = yes\n",
                      hash, key, glob_for_text(job, field_text(found.reply, key)), hash);
}

static void save_module(const struct search *search, const char *hash) {
    struct job *job = search->job;
    const char *beside = search->output ? search->output : "";
    const char *path = job_printf(job, "%.*s%s.spv", (int)(path_name(beside) - beside), beside, hash);
    struct file_contents module = {0};
    bool is_saved =
        user_file_read(job_printf(job, "%s/%s.spv", search->launch.settings[SETTING_DUMP_DIR], hash),
                       &module) &&
        user_file_write(path, module.bytes, module.size);
    free(module.bytes);
    if (!is_saved)
        job_fail(job, VKHONE_UNSUPPORTED, "the shader was not saved");
    say("it is saved as %s", path);
}

static void conclude(const struct search *search, struct candidate found) {
    struct job *job = search->job;
    const char *hash = field_text(found.shader, "hash"), *name = field_text(found.shader, "name");
    say("found the %s shader %s%s", field_text(found.shader, "stage"), hash,
        *name ? job_printf(job, ", in '%s'", name) : "");
    const cJSON *stages = cJSON_GetObjectItemCaseSensitive(found.shader, "shaders");
    for (const cJSON *stage = stages ? stages->child : NULL; stage; stage = stage->next)
        if (!field_is(stage, "hash", hash))
            say("it last ran with the %s shader %s", field_text(stage, "stage"), field_text(stage, "hash"));
    const char *rule = rule_for(job, found);
    (void)user_file_write("-", rule, strlen(rule));
    if (search->output && !user_file_write(search->output, rule, strlen(rule)))
        job_fail(job, VKHONE_UNSUPPORTED, "the rule was not saved");
    save_module(search, hash);
}

static void find(struct job *job, void *context) {
    struct search *search = context;
    say("bring the thing that you look for into view, and keep it there");
    while (ask(search, "nothing is hidden yet: is it there?") != SIGHTING_THERE)
        continue;
    list_candidates(search);
    say("answer u, for unclear, whenever the whole picture is gone, frozen or smeared");
    uint32_t count = search->candidates.count;
    uint32_t found =
        narrow_down(&(struct narrowing){look, start_again, search, count, JOB_NEW(job, bool, count)});
    if (found == count)
        job_fail(
            job, VKHONE_UNSUPPORTED,
            "no shader hides it alone: it may come from a copy, a clear, an earlier frame or two shaders");
    conclude(search, search->candidates.items[found]);
}

/* ---- The run ---- */

static int run_program(struct search *search) {
    struct job *job = search->job;
    const char *const own_variables[] = {job_printf(job, FIND_VARIABLE "=%s", search->folder), NULL};
    search->launch.environment = own_variables;
    const struct process_request request = {.arguments = search->launch.program,
                                            .variables =
                                                launch_variables(job, &search->launch, search->report),
                                            .input = null_device_path,
                                            .unattended = true};
    search->launch.environment = NULL;
    int error = process_start(&request, &search->process);
    if (error) {
        say_error("cannot run %s: %s", search->launch.program[0], error_text(error));
        return EXIT_FAILURE;
    }
    bool succeeded = job_try(job, find, search);
    bool has_ended = process_wait(search->process, 0);
    process_dismiss(search->process);
    const struct process_outcome outcome = process_finish(search->process);
    cJSON_Delete(search->listings);
    if (!succeeded && !outcome.interruption)
        say_error("%s", job->reason);
    if (has_ended && !outcome.interruption && !file_exists(search->report))
        launch_explain_absence(&search->launch);
    search->interruption = succeeded ? 0 : outcome.interruption;
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const struct invocation *invocation) {
    struct job *job = invocation->job;
    struct search search = {
        .job = job, .launch = launch_of(invocation), .output = option_value(invocation, OUTPUT)};
    if (search.output && strcmp(search.output, "-") == 0)
        search.output = NULL;
    if ((search.output && !user_file_make_folder(job, search.output)) ||
        !(search.folder = scratch_folder_make(job)))
        return EXIT_FAILURE;
    search.report = job_printf(job, "%s/report.jsonl", search.folder);
    if (!search.launch.settings[SETTING_DUMP_DIR])
        search.launch.settings[SETTING_DUMP_DIR] = search.folder;
    (void)setvbuf(stdin, NULL, _IONBF, 0); /* so that no answer waits unseen in a buffer */
    int status = run_program(&search);
    (void)folder_remove(search.folder);
    return launch_exit_status(status, search.interruption);
}

const struct command find_command = {
    .name = "find",
    .summary = "Name the shader that draws something, by hiding shaders and asking",
    .usage = "[OPTION]... -- APP [ARGUMENT]...",
    .description =
        "Runs APP, hides half of the shaders that it draws with, and asks whether the thing that you look "
        "for "
        "is still there. Each answer halves the rest. Questions go to standard error, and each answer is a "
        "line of standard input.\n"
        "It ends by saving the shader as HASH.spv, printing a rule that hides it, and closing APP. It exits "
        "1 "
        "if it finds none.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
