/*
 * vkhone bisect: finds the rule that makes a failing test pass.
 *
 * Both searches look for a remedy, a pass list that mends the test when every shader gets it, and then
 * for the fewest shaders that need it. Each trial is a real rule, so what is printed is what was tried.
 */
#include "cli/commands/bisect/trial.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "os/folder.h"
#include "passes/passes.h"

#include <stdio.h>
#include <stdlib.h>

#define UNDER_LAYER "under the layer"
#define WITHOUT_LAYER "without the layer"

enum {
    DEFAULT_REPEATS = 3,
    MAX_REPEATS = 1000,
    MAX_TIMEOUT = 1000000,
    OUTPUT_LINES_SHOWN = 10,
};

enum {
    OUTPUT,
    OUT_DIR,
    REPEAT,
    TIMEOUT,
};

static const struct command_option options[] = {
    [OUTPUT] = {"--output", "-o", "FILE", "Also write the rule to this file"},
    [OUT_DIR] = {"--out-dir", NULL, "DIR", "Save the modules at fault here (default: vkhone-bisect)"},
    [REPEAT] = {"--repeat", NULL, "N", "Run the test N times at each check for flakiness (default: 3)"},
    [TIMEOUT] = {"--timeout", NULL, "SECONDS", "Kill a run after this long, and count it as a failure"},
};

/* A workaround that failed on every shader, and those that it changed. */
struct attempt {
    const char *remedy;
    string_vector changed;
};

struct bisection {
    const struct invocation *invocation;
    struct trials trials;
    unsigned repeats;
    bool passes_under_layer;
    const char *prefix;    /* of the remedy's pass list */
    const char *sign;      /* before each of its passes: "-" or "" */
    const char *remedy;    /* the pass list */
    string_vector shaders; /* that need it; empty for all */
    VECTOR(struct attempt) attempts;
    const char *best_rule; /* the last under which the test passed, or NULL */
};

static const char *rule_text(const struct bisection *bisection, const char *name, const char *conditions) {
    struct job *job = bisection->trials.job;
    const char *shaders = "";
    if (bisection->shaders.count)
        shaders = job_printf(job, "shader = %s\n", names_joined(job, &bisection->shaders, "", ", "));
    return job_printf(job, "[%s]\n%s%spasses = %s\n", name, conditions, shaders, bisection->remedy);
}

static bool remedy_works(struct bisection *bisection) {
    struct job *job = bisection->trials.job;
    uint32_t count = bisection->shaders.count;
    const char *shaders =
        count ? job_printf(job, "%u of %u shaders", count, bisection->trials.shaders.strings.count)
              : "every shader";
    const char *label = job_printf(job, "%.40s%s on %s", bisection->remedy,
                                   strlen(bisection->remedy) > 40 ? "..." : "", shaders);
    const char *rule = rule_text(bisection, "bisect-trial", "");
    bool works = trial_passes(&bisection->trials, rule, label);
    if (works)
        bisection->best_rule = rule;
    return works;
}

static bool works_on_shaders(void *context, const string_vector *shaders) {
    struct bisection *bisection = context;
    bisection->shaders = *shaders;
    return remedy_works(bisection);
}

static void make_remedy(struct bisection *bisection, const string_vector *passes) {
    struct job *job = bisection->trials.job;
    bisection->remedy =
        job_printf(job, "%s%s", bisection->prefix, names_joined(job, passes, bisection->sign, ","));
}

static bool works_with_passes(void *context, const string_vector *passes) {
    make_remedy(context, passes);
    return remedy_works(context);
}

static void narrow_passes(struct bisection *bisection, string_vector passes) {
    string_vector needed = search_needed(bisection->trials.job, passes, works_with_passes, bisection);
    make_remedy(bisection, &needed);
}

static void narrow_shaders(struct bisection *bisection) {
    string_vector seen = bisection->trials.shaders.strings;
    seen.items = job_copy(bisection->trials.job, seen.items, seen.count, sizeof *seen.items);
    if (works_on_shaders(bisection, &seen)) {
        bisection->shaders = search_needed(bisection->trials.job, seen, works_on_shaders, bisection);
        return;
    }
    bisection->shaders = (string_vector){0};
    if (bisection->trials.shaders.strings.count == seen.count)
        trial_fail_as_flaky(&bisection->trials, "with the same passes on the same shaders");
    say("the shaders differ from run to run, so the rule cannot name them");
}

/* The last rows come first, so that a pass is blamed before the basic ones that only prepare for it. */
static void find_faulty_passes(struct bisection *bisection) {
    struct trials *trials = &bisection->trials;
    bisection->remedy = "none";
    if (!remedy_works(bisection)) {
        if (trials->replaced_shaders.strings.count)
            job_fail(trials->job, VKHONE_UNSUPPORTED, "no pass is at fault; suspect the replacement for %s",
                     names_joined(trials->job, &trials->replaced_shaders.strings, "", ", "));
        job_fail(
            trials->job, VKHONE_UNSUPPORTED,
            "no pass is at fault: the test fails whenever the layer is loaded, even if it changes no shader");
    }
    narrow_shaders(bisection);
    string_vector passes = {0};
    for (size_t pass = PASS_COUNT; pass-- > 0;)
        VECTOR_PUSH(trials->job, passes, vkhone_pass(pass)->name);
    bisection->sign = "-";
    narrow_passes(bisection, passes);
}

/* precise=SEED is left out: precise-all does all that it could. So is tint, which mends nothing. */
static string_vector candidate_workarounds(struct job *job) {
    string_vector workarounds = {0};
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        const vkhone_pass_info *info = vkhone_pass(pass);
        if (pass == PASS_CLAMP_TESSELLATION)
            VECTOR_PUSH(job, workarounds, job_printf(job, "%s=8", info->name));
        else if (info->flags & VKHONE_PASS_WORKAROUND && !info->argument)
            VECTOR_PUSH(job, workarounds, info->name);
    }
    return workarounds;
}

/* Each alone first, because one workaround may spoil the test that another mends. */
static bool find_workarounds_after(struct bisection *bisection, const char *prefix) {
    string_vector workarounds = candidate_workarounds(bisection->trials.job);
    const u32_vector sent_before = bisection->trials.sent;
    bisection->prefix = prefix;
    for (uint32_t i = 0; i < workarounds.count; i++) {
        if (works_with_passes(bisection, &(string_vector){&workarounds.items[i], 1, 1}))
            return true;
        struct attempt attempt = {bisection->remedy, trial_changed_shaders(&bisection->trials, &sent_before)};
        if (!*prefix && attempt.changed.count > 1)
            VECTOR_PUSH(bisection->trials.job, bisection->attempts, attempt);
    }
    if (!works_with_passes(bisection, &workarounds))
        return false;
    narrow_passes(bisection, workarounds);
    return true;
}

/* A workaround may mend one shader and break another. */
static bool find_workaround_for_some(struct bisection *bisection) {
    struct job *job = bisection->trials.job;
    for (uint32_t i = 0; i < bisection->attempts.count; i++) {
        bisection->remedy = bisection->attempts.items[i].remedy;
        string_vector some =
            search_harmless(job, bisection->attempts.items[i].changed, works_on_shaders, bisection);
        if (some.count) {
            bisection->shaders = search_needed(job, some, works_on_shaders, bisection);
            say("%s on every shader fails the test, so keep the rule to the shaders that it names",
                bisection->remedy);
            return true;
        }
    }
    return false;
}

static void show_last_failure(const struct trials *trials) {
    const char *output = trials->failure_output;
    const char *start = output + strlen(output);
    for (int lines = 0; start > output && lines < OUTPUT_LINES_SHOWN;)
        lines += --start == output || start[-1] == '\n';
    for (size_t length; *start; start += length + (start[length] == '\n')) {
        length = strcspn(start, "\n");
        say("the test said: %.*s", (int)length, start);
    }
}

static void find_workarounds(struct bisection *bisection) {
    struct trials *trials = &bisection->trials;
    if (trials->shaders.strings.count == 0) {
        show_last_failure(trials);
        job_fail(trials->job, VKHONE_UNSUPPORTED, "the test fails before it creates any shader");
    }
    bool found = !bisection->passes_under_layer && find_workarounds_after(bisection, "");
    if (found || find_workarounds_after(bisection, "none,")) {
        if (!bisection->passes_under_layer) /* or the shaders that a rule leaves out would pass too */
            narrow_shaders(bisection);
    } else if (!find_workaround_for_some(bisection)) {
        show_last_failure(trials);
        job_fail(trials->job, VKHONE_UNSUPPORTED,
                 "no workaround makes the test pass, alone or with the others");
    }
}

/* A flaky test leads a search to some answer too, but not to one that keeps making the difference. */
static void confirm(struct bisection *bisection, const char *rule) {
    struct trials *trials = &bisection->trials;
    if (!trial_passes_steadily(trials, rule, "with the rule", bisection->repeats))
        trial_fail_as_flaky(trials, "with the rule");
    const char *label = bisection->passes_under_layer ? WITHOUT_LAYER : UNDER_LAYER;
    if (trial_passes_steadily(trials, bisection->passes_under_layer ? NULL : "", label, bisection->repeats))
        trial_fail_as_flaky(trials, label);
}

/* Returns whether the test passes without the layer. Fails the job if there is nothing to search for. */
static bool establish_failure(struct bisection *bisection) {
    struct trials *trials = &bisection->trials;
    bisection->passes_under_layer = trial_passes_steadily(trials, "", UNDER_LAYER, bisection->repeats);
    bool passes_alone = trial_passes_steadily(trials, NULL, WITHOUT_LAYER, bisection->repeats);
    if (!trials->layer_loaded) {
        launch_explain_absence(&trials->launch);
        show_last_failure(trials);
        job_fail(trials->job, VKHONE_UNSUPPORTED, "there is nothing to bisect");
    }
    if (bisection->passes_under_layer && passes_alone)
        job_fail(trials->job, VKHONE_UNSUPPORTED,
                 "there is nothing to bisect: the test passes with and without the layer");
    if (bisection->passes_under_layer) {
        say("the layer's present passes mend the test, perhaps by luck; looking for a workaround that does");
        if (trial_passes(trials, "[bisect-trial]\npasses = none\n", "none on every shader"))
            job_fail(trials->job, VKHONE_UNSUPPORTED,
                     "there is nothing to bisect: the test passes whenever the layer is loaded");
    }
    return passes_alone;
}

static void bisect(struct job *job, void *context) {
    struct bisection *bisection = context;
    bool layer_at_fault = establish_failure(bisection);
    if (layer_at_fault)
        find_faulty_passes(bisection);
    else
        find_workarounds(bisection);

    /* A shader that a pass breaks is broken everywhere, and its hash is condition enough. */
    bool is_bound = !layer_at_fault || bisection->shaders.count == 0;
    const char *name =
        job_printf(job, "bisect-%.8s", bisection->shaders.count ? bisection->shaders.items[0] : "all");
    const char *rule = rule_text(bisection, name, is_bound ? trial_binding(&bisection->trials) : "");
    confirm(bisection, rule);

    const char *folder = option_value(bisection->invocation, OUT_DIR);
    if (layer_at_fault && bisection->shaders.count)
        trial_save_shaders(&bisection->trials, &bisection->shaders, folder ? folder : "vkhone-bisect");
    say("%s", layer_at_fault ? "the test fails only under the layer, and this rule avoids the fault:"
                             : "the test fails without the layer, and this rule makes it pass:");
    fputs(rule, stdout);
    const char *output = option_value(bisection->invocation, OUTPUT);
    if (output && strcmp(output, "-") != 0 && !user_file_write(output, rule, strlen(rule)))
        job_fail(job, VKHONE_UNSUPPORTED, "the rule was not saved");
}

static int run(const struct invocation *invocation) {
    struct job *job = invocation->job;
    struct bisection bisection = {
        .invocation = invocation,
        .trials = {.job = job, .launch = launch_of(invocation), .failure_output = ""},
        .repeats = DEFAULT_REPEATS,
        .prefix = "",
        .sign = "",
    };
    struct launch *launch = &bisection.trials.launch;
    unsigned timeout = 0;
    if (!option_number(invocation, REPEAT, 1, MAX_REPEATS, &bisection.repeats) ||
        !option_number(invocation, TIMEOUT, 1, MAX_TIMEOUT, &timeout))
        return EXIT_USAGE;
    launch->timeout_seconds = timeout;
    const char *out_dir = option_value(invocation, OUT_DIR);
    if (!user_file_can_write(option_value(invocation, OUTPUT)) ||
        (out_dir && !user_file_make_folder(job, job_printf(job, "%s/module.spv", out_dir))))
        return EXIT_FAILURE;
    process_defer_interrupts();
    const char *folder = scratch_folder_make(job);
    if (!folder)
        return EXIT_FAILURE;

    bisection.trials.rule_file = job_printf(job, "%s/trial.rules", folder);
    launch_add_rules(job, launch, bisection.trials.rule_file);
    launch->settings[SETTING_CACHE_SIZE] = "0"; /* trials would only push useful entries out */
    static const char *const environment[] = {ALL_CODE_VARIABLE "=1", NULL};
    launch->environment = environment;
    launch->unattended = true;

    bool found = job_try(job, bisect, &bisection);
    if (!found)
        say("%s", job->reason);
    if (bisection.trials.interruption && bisection.best_rule) {
        say("the narrowest rule so far under which the test passed, unconfirmed:");
        (void)user_file_write("-", bisection.best_rule, strlen(bisection.best_rule));
    }
    (void)folder_remove(folder);
    return launch_exit_status(!found, bisection.trials.interruption);
}

const struct command bisect_command = {
    .name = "bisect",
    .summary = "Find the rule that makes a failing test pass",
    .usage = "[OPTION]... -- TEST [ARGUMENT]...",
    .description =
        "Runs TEST many times. It must exit 0 when all is well, and otherwise with any other status.\n"
        "If TEST fails only under the layer, bisect finds the shader and the pass at fault, saves the module "
        "as given and as sent to the driver, and prints the rule that avoids the fault. If TEST fails "
        "without the layer too, it finds a workaround and the shaders that need it, and prints a rule that "
        "is bound to this driver and application.\n"
        "The rule goes to standard output. It exits 1 if it finds none, or if TEST is flaky.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
