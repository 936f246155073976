/* vkhone learn: watches one run of a program, and writes rules that freeze the values its shaders got. */
#include "cli/launch/launch.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "learn/choose/lesson.h"
#include "os/folder.h"

#include <stdlib.h>

enum {
    OUTPUT,
    DURATION,
    SKIP,
};

static const struct command_option options[] = {
    [OUTPUT] = {"--output", "-o", "RULES", "Write the rules to this file"},
    [DURATION] = {"--duration", NULL, "SECONDS", "Stop the program after this long"},
    [SKIP] = {"--skip", NULL, "SECONDS", "Set aside the start of the run, such as a loading screen"},
};

enum {
    MOST_LISTED = 12
};

struct learning {
    struct launch launch;
    const char *output, *folder;
    double skip;
    int status;
};

/* ---- The summary ---- */

static void list_frozen(const lesson *all, uint32_t count) {
    say("froze values in %u of the %u shader%s that read any:", count, all->count, plural(all->count));
    for (uint32_t i = 0, listed = 0; i < all->count && listed < MOST_LISTED; i++) {
        const struct shader_lesson *learned = &all->items[i];
        if (learned->finding != FINDING_FROZEN)
            continue;
        say("  %s: %u variant%s, for %.0f%% of its work", learned->title, learned->variant_count,
            plural(learned->variant_count), 100 * learned->coverage);
        listed++;
    }
    if (count > MOST_LISTED)
        say("  and %u more", count - MOST_LISTED);
}

static void list_unobserved(struct job *job, const lesson *all) {
    string_vector reasons = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        const struct shader_lesson *first = &all->items[i];
        if (first->finding != FINDING_UNOBSERVED || !strings_add_new(job, &reasons, first->reason))
            continue;
        uint32_t others = 0;
        for (uint32_t j = i + 1; j < all->count; j++)
            others += all->items[j].reason && strcmp(all->items[j].reason, first->reason) == 0;
        say_warning("could not observe %s%s: %s", first->title,
                    others ? job_printf(job, " and %u more", others) : "", first->reason);
    }
}

static void summarize(struct job *job, const struct learning *learning, const lesson *all) {
    uint32_t counts[FINDING_COUNT] = {0}, partial = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        counts[all->items[i].finding]++;
        partial += all->items[i].shader->is_partial;
    }
    if (counts[FINDING_FROZEN])
        list_frozen(all, counts[FINDING_FROZEN]);
    if (!all->count)
        say("no shader was seen that reads push constants or a uniform buffer");
    const char *const why_not[FINDING_COUNT] = {
        [FINDING_UNUSED] = learning->skip > 0 ? "did not run after the time to skip"
                                              : "did not run, or too briefly to be sampled",
        [FINDING_UNSTABLE] = "had no stable values",
        [FINDING_NO_GAIN] = "had stable values that would save too little, or may not be frozen"};
    for (enum finding finding = 0; finding < FINDING_COUNT; finding++)
        if (why_not[finding] && counts[finding])
            say("%u shader%s %s", counts[finding], plural(counts[finding]), why_not[finding]);
    if (partial)
        say_warning("%u shader%s read more words than could be observed", partial, plural(partial));
    list_unobserved(job, all);

    if (!counts[FINDING_FROZEN]) {
        say("found nothing worth freezing, so there are no rules in %s", learning->output);
        return;
    }
    const char *program = learning->launch.program[0];
    const char *arguments = learning->launch.program[1] ? " ..." : "";
    say("the rules are in %s, and are not yet measured. Next:", learning->output);
    say("  vkhone run --rules %s -- %s%s    uses them", learning->output, program, arguments);
    say("  vkhone tune -o RULES -- %s%s    keeps only those that measure faster", program, arguments);
}

/* ---- The run ---- */

static void write_rules(struct job *job, const struct learning *learning, const lesson *all) {
    const char *rules = "";
    for (uint32_t i = 0; i < all->count; i++)
        if (all->items[i].finding == FINDING_FROZEN)
            rules = job_printf(job, "%s%s", rules, lesson_rule(job, &all->items[i], "learned", ""));
    const char *text = job_printf(job, "# Written by vkhone learn. Other values than these still work.\n%s",
                                  *rules ? rules : "# Nothing was worth freezing.\n");
    if (!user_file_write(learning->output, text, strlen(text)))
        job_fail(job, VKHONE_UNSUPPORTED, "the rules were not saved");
}

/* Returns whether the layer loaded. Ctrl-C and the end of the duration are ways to finish, not failures. */
static bool watch(struct job *job, struct learning *learning) {
    if (learning->launch.timeout_seconds == 0)
        say("learning until the program exits, or Ctrl-C");
    struct launch_outcome outcome;
    bool has_started = launch_run(job, &learning->launch, &outcome);
    learning->status = outcome.timed_out || outcome.interruption ? EXIT_SUCCESS : outcome.status;
    if (!has_started)
        return false;
    bool has_loaded = launch_loaded_layer(&outcome);
    launch_outcome_free(&outcome);
    if (outcome.lack_of_room)
        job_fail(job, VKHONE_UNSUPPORTED, "%s", outcome.lack_of_room);
    if (!has_loaded)
        launch_explain_absence(&learning->launch);
    else if (learning->status)
        say_warning("the program failed with status %d; what it did until then counts", learning->status);
    return has_loaded;
}

static void learn(struct job *job, void *context) {
    struct learning *learning = context;
    if (!watch(job, learning))
        job_fail(job, VKHONE_UNSUPPORTED, "there is nothing to learn from, so no rules were written");
    progress_show("choosing the values to freeze");
    lesson all = lesson_draw(job, learning->folder, learning->skip);
    for (char *rest = job->warnings, *line; rest && (line = string_cut(&rest, "\n")) && *line;)
        say_warning("%s", line);
    write_rules(job, learning, &all);
    summarize(job, learning, &all);
}

static int run(const struct invocation *invocation) {
    struct job *job = invocation->job;
    struct learning learning = {.launch = launch_of(invocation), .output = option_value(invocation, OUTPUT)};
    struct launch *launch = &learning.launch;
    if (!learning.output)
        return usage_error(invocation, "name the rule file to write, with -o");
    if (launch->settings[SETTING_SAMPLES_DIR])
        return usage_error(invocation, "this command chooses the setting 'samples_dir' itself");
    if (!option_real(invocation, DURATION, &launch->timeout_seconds) ||
        !option_real(invocation, SKIP, &learning.skip))
        return EXIT_USAGE;
    if (launch->timeout_seconds > 0 && learning.skip >= launch->timeout_seconds)
        return usage_error(invocation, "--skip leaves nothing of --duration");
    if (!user_file_make_folder(job, learning.output) || !(learning.folder = scratch_folder_make(job)))
        return EXIT_FAILURE;
    launch->settings[SETTING_SAMPLES_DIR] = learning.folder;
    launch->unattended = launch->shares_output = launch->timeout_seconds > 0;

    bool succeeded = job_try(job, learn, &learning);
    progress_end();
    if (!succeeded)
        say_error("%s", job->reason);
    (void)folder_remove(learning.folder);
    return learning.status ? learning.status : !succeeded;
}

const struct command learn_command = {
    .name = "learn",
    .summary = "Watch one run, and write rules that specialize shaders on their values",
    .usage = "-o RULES [OPTION]... -- APP [ARGUMENT]...",
    .description =
        "Runs APP once, until it exits or Ctrl-C, and samples the push constants and uniforms that its "
        "shaders "
        "read. Values that are stable and save work become 'freeze' rules. Any other values still work, in "
        "the general code.\n"
        "It measures nothing: 'vkhone tune' learns too, and keeps only what is faster.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
