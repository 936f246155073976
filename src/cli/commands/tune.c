/*
 * vkhone tune: finds the best pass list, values to freeze or subgroup size for each of the shaders that take
 * the most time.
 *
 *     1. A short survey runs every variant, and picks the most promising for each shader. One variant
 *        freezes the values that a run of its own has taught.
 *     2. Fresh runs set those picks against the default. Those stay that are clearly faster, alone
 *        or together.
 *     3. Fresh runs set the outcome against untouched shaders. What is clearly slower is left alone.
 *
 * The survey's best is partly luck, so no figure of it reaches the file. Each trial is a real rule file.
 */
#include "ab/wording.h"
#include "cli/launch/experiment.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "host/hash.h"
#include "learn/choose/lesson.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/strings.h"
#include "rules/facts.h"

#include <stdlib.h>

enum {
    OUTPUT = EXPERIMENT_OPTION_COUNT,
};

static const struct command_option options[] = {
    EXPERIMENT_OPTIONS,
    [OUTPUT] = {"--output", "-o", "RULES", "Write the rules to this file"},
};

#define DEFAULT_PASSES "default"
#define NO_PASSES "none"
#define FREEZING "freeze"

static const char *const bold_variants[] = {
    "default,unroll=256",
    "default,unroll=1024",
    "default,-unroll",
    "default,-index-to-select",
};

enum {
    LARGEST_SUBGROUP = 128,
    SURVEY_ROUNDS = 4,
    CONFIRMING_RUNS = 8, /* an interval from 4 pairs is over twice as wide, and hides most real gains */
    MOST_SUBJECTS = 32,
    /* A variant may compile for ever. It gets this many times the default's run, and some seconds more. */
    PATIENCE_FACTOR = 10,
    PATIENCE_SECONDS = 30,
};

/* The survey's least gain that is worth confirming. */
static const double promising_speedup = 1.02;

/*
 * Only an interval that lies too high keeps a useless pick, which is half of this chance. So the picks can
 * share all of it, and their joint test have as much again.
 */
static const double risk = 0.05;

/* What is done to a shader. */
struct treatment {
    const char *label;
    const char *passes;     /* NULL for no rule */
    bool freezes;           /* it gets its learned rule too */
    uint32_t subgroup_size; /* or 0 */
};

static const struct treatment usual_treatment = {DEFAULT_PASSES, .passes = DEFAULT_PASSES};

/* The pipelines that share their main shader. Rules name shaders, so they can only be tuned together. */
struct subject {
    const char *main_shader;
    const char *title;
    string_vector shaders; /* those that no other subject uses */
    struct treatment treatment;
    const char *gains; /* comment lines */
};

struct sizable_shader {
    const char *hash;
    uint32_t subgroup_sizes; /* the sum of those that suit all its pipelines */
};

struct tuning {
    struct job *job;
    struct experiment experiment;
    const char *output;
    struct device_description device;
    lesson lesson;
    VECTOR(struct sizable_shader) sizable;
    VECTOR(struct subject) subjects;
};

static bool is_used_elsewhere(const struct comparison *survey, const char *shader, const char *main_shader) {
    for (uint32_t i = 0; i < survey->pipelines.count; i++) {
        const struct pipeline *pipeline = survey->pipelines.items[i];
        if (strcmp(pipeline_main_shader(pipeline), main_shader) != 0 &&
            strings_contain(&pipeline->shaders, shader))
            return true;
    }
    return false;
}

static pipeline_vector pipelines_of(const struct comparison *comparison, const char *main_shader) {
    pipeline_vector group = {0};
    for (uint32_t i = 0; i < comparison->compared.count; i++)
        if (strcmp(pipeline_main_shader(comparison->compared.items[i]), main_shader) == 0)
            VECTOR_PUSH(comparison->job, group, comparison->compared.items[i]);
    return group;
}

static struct result result_for(const struct comparison *comparison, const struct subject *subject,
                                uint32_t judged_count) {
    return comparison_of_group(comparison, pipelines_of(comparison, subject->main_shader),
                               risk / judged_count);
}

static struct subject subject_of(const struct comparison *survey, const struct pipeline *costliest) {
    struct subject subject = {.main_shader = pipeline_main_shader(costliest),
                              .title = pipeline_title(survey->job, costliest),
                              .gains = ""};
    pipeline_vector group = pipelines_of(survey, subject.main_shader);
    for (uint32_t i = 0; i < group.count; i++)
        for (uint32_t stage = 0; stage < group.items[i]->shaders.count; stage++) {
            const char *shader = group.items[i]->shaders.items[stage];
            if (!is_used_elsewhere(survey, shader, subject.main_shader))
                strings_add_new(survey->job, &subject.shaders, shader);
        }
    return subject;
}

static void choose_subjects(struct tuning *tuning, const struct comparison *survey) {
    string_vector seen = {0};
    for (uint32_t i = 0; i < survey->compared.count && tuning->subjects.count < MOST_SUBJECTS; i++) {
        const struct pipeline *pipeline = survey->compared.items[i];
        if (!strings_add_new(tuning->job, &seen, pipeline_main_shader(pipeline)))
            continue;
        struct subject subject = subject_of(survey, pipeline);
        if (subject.shaders.count)
            VECTOR_PUSH(tuning->job, tuning->subjects, subject);
    }
}

/* A rule reaches every use of its shader, so one pipeline that fixes the size, or has it in another stage,
 * rules it out. */
static void find_sizable_shaders(struct tuning *tuning, const struct comparison *run) {
    struct job *job = tuning->job;
    struct string_set seen = {0};
    for (uint32_t i = 0; i < run->pipelines.count; i++) {
        const struct pipeline *pipeline = run->pipelines.items[i];
        for (uint32_t stage = 0; pipeline->series == SERIES_PIPELINE && stage < pipeline->shaders.count;
             stage++) {
            const char *hash = pipeline->shaders.items[stage];
            uint32_t index = string_set_add(job, &seen, hash);
            if (index == tuning->sizable.count)
                VECTOR_PUSH(job, tuning->sizable, (struct sizable_shader){hash, UINT32_MAX});
            tuning->sizable.items[index].subgroup_sizes &=
                strcmp(hash, pipeline_main_shader(pipeline)) == 0 ? pipeline->subgroup_sizes : 0;
        }
    }
}

/* ---- Rule files ---- */

/* The rule that gives the size to a subject's main shader, or to all if it is NULL. Empty if it suits none.
 */
static const char *sizing_rule(const struct tuning *tuning, const struct subject *subject, uint32_t size,
                               const char *conditions) {
    struct buffer shaders = {0};
    for (uint32_t i = 0; i < tuning->sizable.count; i++) {
        const struct sizable_shader *shader = &tuning->sizable.items[i];
        if (shader->subgroup_sizes & size && (!subject || strcmp(shader->hash, subject->main_shader) == 0))
            buffer_printf(&shaders, "%s%s", shaders.length ? ", " : "", shader->hash);
    }
    if (!shaders.length && !shaders.failed)
        return "";
    const char *list = job_adopt_string(tuning->job, buffer_take(&shaders));
    return job_printf(tuning->job, "\n[tuned-subgroups-%.16s]\n%sshader = %s\nsubgroup_size = %u\n", list,
                      conditions, list, size);
}

/* The learned rules for a subject's shaders, or for all if it is NULL. */
static const char *learned_rules(const struct tuning *tuning, const struct subject *subject,
                                 const char *conditions) {
    const char *text = "";
    for (uint32_t i = 0; i < tuning->lesson.count; i++) {
        const struct shader_lesson *learned = &tuning->lesson.items[i];
        if (learned->finding == FINDING_FROZEN &&
            (!subject || strings_contain(&subject->shaders, hash_text(learned->shader->hash).digits)))
            text =
                job_printf(tuning->job, "%s%s", text, lesson_rule(tuning->job, learned, "tuned", conditions));
    }
    return text;
}

static const char *device_conditions(struct job *job, const struct device_description *device) {
    const char *text = job_printf(job, "device = %s\ndriver = %s\ndriver_version = %s\n", device->device,
                                  device->driver, device->driver_version);
    return *device->driver_info
               ? job_printf(job, "%sdriver_info = %s\n", text, glob_for_text(job, device->driver_info))
               : text;
}

static const char *rule_for(const struct tuning *tuning, const struct subject *subject) {
    const char *conditions = device_conditions(tuning->job, &tuning->device);
    const char *learned = subject->treatment.freezes ? learned_rules(tuning, subject, conditions) : "";
    const char *sizing = sizing_rule(tuning, subject, subject->treatment.subgroup_size, conditions);
    struct buffer rule = {0};
    buffer_printf(&rule, "\n# %s\n%s[tuned-%.16s]\n%s", subject->title, subject->gains, subject->main_shader,
                  conditions);
    for (uint32_t i = 0; i < subject->shaders.count; i++)
        buffer_printf(&rule, "%s%s", i ? ", " : "shader = ", subject->shaders.items[i]);
    buffer_printf(&rule, "\npasses = %s\n%s%s", subject->treatment.passes, learned, sizing);
    return job_adopt_string(tuning->job, buffer_take(&rule));
}

static const char *rules_text(const struct tuning *tuning) {
    const char *text = "";
    for (uint32_t i = 0; i < tuning->subjects.count; i++)
        if (tuning->subjects.items[i].treatment.passes)
            text = job_printf(tuning->job, "%s%s", text, rule_for(tuning, &tuning->subjects.items[i]));
    return text;
}

static void write_rules(struct job *job, const char *path, const char *text) {
    if (!user_file_write(path, text, strlen(text)))
        job_fail(job, VKHONE_UNSUPPORTED, "the rules were not saved");
}

/* Every shader gets `passes`, and then `rules`. As rules, they come on top of any that are installed. */
static struct contender contender_of(struct tuning *tuning, const char *passes, const char *rules) {
    struct job *job = tuning->job;
    const char *text = job_printf(job, "[tune-trial]\npasses = %s\n%s", passes, rules);
    const char *path = job_printf(job, "%s/%s.rules", tuning->experiment.folder,
                                  hash_text(hash_bytes(text, strlen(text))).digits);
    write_rules(job, path, text);
    return (struct contender){.label = passes, .passes = DEFAULT_PASSES, .rules = path};
}

/* ---- Measuring ---- */

struct variant {
    struct treatment treatment;
    struct contender contender;
    struct comparison comparison; /* against the default, whose own has it on both sides */
    struct sent_code sent;
    bool is_out; /* it failed, or repeats another */
};

/* The first is the default. */
typedef VECTOR(struct variant) variant_vector;

/* Gives the contender its rules, and returns whether there are any. Even a run that fails may teach some. */
static bool learn(struct tuning *tuning, struct contender *contender) {
    struct job *job = tuning->job;
    struct experiment untimed = tuning->experiment;
    const char *folder = job_printf(job, "%s/samples", untimed.folder);
    int error = folder_make(folder, FILE_SHARED);
    if (error)
        job_fail(job, VKHONE_UNSUPPORTED, "cannot make the folder %s: %s", folder, error_text(error));
    untimed.launch.settings[SETTING_TIMING] = NULL;
    untimed.launch.settings[SETTING_SAMPLES_DIR] = folder;
    progress_show("learning which values to freeze");
    const char *failure = experiment_run(&untimed, contender, NULL);
    tuning->experiment.warnings = untimed.warnings;
    tuning->experiment.interruption = untimed.interruption;
    if (untimed.interruption)
        return false;
    if (failure)
        say_warning("the learning run failed: %s", failure);

    tuning->lesson = lesson_draw(job, folder, untimed.skip);
    const char *rules = learned_rules(tuning, NULL, "");
    contender->rules = contender_of(tuning, DEFAULT_PASSES, rules).rules;
    if (!*rules)
        say("found no values worth freezing; 'vkhone learn' tells why");
    return *rules;
}

static void add_variant(struct tuning *tuning, variant_vector *variants, struct treatment treatment,
                        const char *rules) {
    struct variant variant = {treatment, contender_of(tuning, treatment.passes, rules),
                              .comparison = {.job = tuning->job, .skip_seconds = tuning->experiment.skip}};
    variant.contender.label = treatment.label;
    VECTOR_PUSH(tuning->job, *variants, variant);
}

/* After the default's first run, which shows the subgroup sizes on offer and how long a run should take. */
static void add_rivals(struct tuning *tuning, variant_vector *variants) {
    struct job *job = tuning->job;
    for (size_t i = 0; i < COUNT_OF(bold_variants); i++)
        add_variant(tuning, variants, (struct treatment){bold_variants[i], .passes = bold_variants[i]}, "");
    add_variant(tuning, variants, (struct treatment){FREEZING, DEFAULT_PASSES, .freezes = true}, "");
    struct comparison run = {.job = job};
    comparison_read(&run, tuning->experiment.timing_file, SIDE_A);
    find_sizable_shaders(tuning, &run);
    for (uint32_t size = 1; size <= LARGEST_SUBGROUP; size *= 2) {
        const char *rule = sizing_rule(tuning, NULL, size, "");
        const char *label = job_printf(job, "subgroup_size = %u", size);
        if (*rule)
            add_variant(tuning, variants, (struct treatment){label, DEFAULT_PASSES, .subgroup_size = size},
                        rule);
    }
    for (uint32_t i = 1; i < variants->count; i++)
        variants->items[i].contender.patience_seconds =
            PATIENCE_SECONDS + (unsigned)(PATIENCE_FACTOR * tuning->experiment.last_run_seconds);
    say("trying %u variants of the default", variants->count - 1);
}

static bool repeats_an_earlier(struct job *job, variant_vector variants, uint32_t index) {
    for (uint32_t i = 0; i < index; i++)
        if (sent_code_is_same(job, &variants.items[i].sent, &variants.items[index].sent, true))
            return true;
    return false;
}

static void survey_run(struct tuning *tuning, variant_vector *variants, uint32_t index, bool is_measured) {
    struct experiment *experiment = &tuning->experiment;
    progress_show("trying %s", variants->items[index].contender.label);
    const char *failure =
        experiment_run(experiment, &variants->items[index].contender, &variants->items[index].sent);
    if (experiment->interruption)
        return;
    if (failure && index == 0)
        job_fail(tuning->job, VKHONE_UNSUPPORTED, "the program fails under the default passes: %s", failure);
    if (failure) {
        say_warning("giving up on %s: %s", variants->items[index].contender.label, failure);
        variants->items[index].is_out = true;
        return;
    }
    variants->items[index].is_out = repeats_an_earlier(tuning->job, *variants, index);
    if (variants->items[index].is_out)
        say("%s makes no new code", variants->items[index].contender.label);
    if (variants->count == 1)
        add_rivals(tuning, variants);
    for (uint32_t other = 0; is_measured && index == 0 && other < variants->count; other++)
        comparison_read(&variants->items[other].comparison, experiment->timing_file, SIDE_A);
    if (is_measured)
        comparison_read(&variants->items[index].comparison, experiment->timing_file, SIDE_B);
}

static variant_vector run_survey(struct tuning *tuning) {
    variant_vector variants = {0};
    add_variant(tuning, &variants, usual_treatment, "");
    unsigned warm_up = tuning->experiment.warm_up_runs;
    uint64_t start = 0;
    for (unsigned round = 0; round < warm_up + SURVEY_ROUNDS; round++) {
        if (round == warm_up)
            start = clock_nanoseconds();
        if (round == warm_up + ESTIMATE_LEAST_PAIRS &&
            (double)(clock_nanoseconds() - start) / 1e9 >= tuning->experiment.time_limit)
            break;
        for (uint32_t turn = 0; turn < variants.count && !tuning->experiment.interruption; turn++) {
            uint32_t index = round % 2 ? variants.count - 1 - turn : turn;
            struct variant *variant = &variants.items[index];
            if (round == 0 && variant->treatment.freezes)
                variant->is_out = !learn(tuning, &variant->contender);
            if (!variant->is_out)
                survey_run(tuning, &variants, index, round >= warm_up);
        }
        for (uint32_t i = 0; round >= warm_up && i < variants.count; i++)
            comparison_end_pair(&variants.items[i].comparison);
    }
    for (uint32_t i = 0; i < variants.count; i++)
        comparison_analyze(&variants.items[i].comparison);
    return variants;
}

/* A variant that leaves a subject's code as it is could only win by luck, and push out one that does not. */
static void pick_promising(struct job *job, variant_vector variants, struct subject *subject) {
    double best = promising_speedup;
    for (uint32_t i = 1; i < variants.count; i++) {
        const struct variant *variant = &variants.items[i];
        if (variant->is_out ||
            !sent_code_changes(job, &variant->sent, &variants.items[0].sent, &subject->shaders))
            continue;
        struct result result = result_for(&variant->comparison, subject, 1);
        if (result_has_estimate(&result) && result.estimate.speedup > best) {
            best = result.estimate.speedup;
            subject->treatment = variant->treatment;
        }
    }
}

/* Sets the rules so far, as B, against giving every shader `passes`. */
static struct comparison challenge(struct tuning *tuning, const char *passes) {
    const struct contender contenders[SIDE_COUNT] = {
        contender_of(tuning, passes, ""), contender_of(tuning, DEFAULT_PASSES, rules_text(tuning))};
    struct ab_report report = experiment_compare(&tuning->experiment, contenders);
    if (report.failures.count)
        job_fail(tuning->job, VKHONE_UNSUPPORTED, "a run failed, so no rules were written: %s",
                 report.failures.items[0].reason);
    return report.comparison;
}

static enum verdict verdict_of(const struct result *result) {
    return result_has_estimate(result) ? estimate_verdict(result->estimate) : VERDICT_INCONCLUSIVE;
}

static const char *label_of(const struct subject *subject) {
    return subject->treatment.passes ? subject->treatment.label : DEFAULT_PASSES;
}

static void note_gain(struct job *job, struct subject *subject, struct estimate gain, const char *rival) {
    subject->gains =
        job_printf(job, "%s# speed-up over %s: %s\n", subject->gains, rival, estimate_text(job, gain));
    say("%s: %s is faster than %s, %s", subject->title, label_of(subject), rival, estimate_text(job, gain));
}

static void drop_pick(struct job *job, struct subject *subject, const struct result *result) {
    if (!result_has_estimate(result))
        say("%s: %s looked promising, but was not measured again", subject->title, label_of(subject));
    else
        say("%s: %s is not clearly faster than default, %s", subject->title, label_of(subject),
            estimate_text(job, result->estimate));
    subject->treatment = (struct treatment){0};
}

/*
 * A program's gain may be spread over many shaders, each too noisy for a verdict of its own. So the picks
 * without one are judged together as well. A clear winner is not among them, or it would carry the others.
 */
static void judge_picks(struct tuning *tuning, const struct comparison *comparison) {
    struct job *job = tuning->job;
    VECTOR(struct subject *) picks = {0};
    for (uint32_t i = 0; i < tuning->subjects.count; i++)
        if (tuning->subjects.items[i].treatment.passes)
            VECTOR_PUSH(job, picks, &tuning->subjects.items[i]);
    struct result *results = JOB_NEW(job, struct result, picks.count + 1);
    pipeline_vector undecided = {0};
    for (uint32_t i = 0; i < picks.count; i++) {
        results[i] = result_for(comparison, picks.items[i], picks.count);
        pipeline_vector group = pipelines_of(comparison, picks.items[i]->main_shader);
        for (uint32_t j = 0; j < group.count && verdict_of(&results[i]) == VERDICT_INCONCLUSIVE; j++)
            VECTOR_PUSH(job, undecided, group.items[j]);
    }
    struct result together = comparison_of_group(comparison, undecided, risk);
    for (uint32_t i = 0; i < picks.count; i++) {
        if (verdict_of(&results[i]) == VERDICT_FASTER)
            note_gain(job, picks.items[i], results[i].estimate, DEFAULT_PASSES);
        else if (verdict_of(&together) == VERDICT_FASTER && results[i].estimate.speedup > promising_speedup)
            note_gain(job, picks.items[i], together.estimate, DEFAULT_PASSES " together with other shaders");
        else
            drop_pick(job, picks.items[i], &results[i]);
    }
    if (verdict_of(&together) == VERDICT_INCONCLUSIVE && together.estimate.speedup > promising_speedup)
        say("together the dropped picks measured %s; a quieter machine, or a higher --time-limit and "
            "--max-runs, may prove that",
            estimate_text(job, together.estimate));
}

static void confirm_against_default(struct tuning *tuning) {
    struct comparison comparison = {.job = tuning->job};
    if (!tuning->experiment.interruption) {
        say("confirming the promising variants on fresh runs");
        unsigned usual_runs = tuning->experiment.least_runs;
        tuning->experiment.least_runs = CONFIRMING_RUNS;
        comparison = challenge(tuning, DEFAULT_PASSES);
        tuning->experiment.least_runs = usual_runs;
    }
    judge_picks(tuning, &comparison);
}

static void confirm_against_none(struct tuning *tuning) {
    say("comparing the outcome with untouched shaders");
    struct comparison comparison = challenge(tuning, NO_PASSES);
    if (result_has_estimate(&comparison.whole))
        say("speed-up of the whole over none: %s", estimate_text(tuning->job, comparison.whole.estimate));
    for (uint32_t i = 0; i < tuning->subjects.count; i++) {
        struct subject *subject = &tuning->subjects.items[i];
        struct result result = result_for(&comparison, subject, tuning->subjects.count);
        struct estimate estimate = result.estimate;
        const char *tried = label_of(subject);
        if (verdict_of(&result) == VERDICT_FASTER) {
            subject->treatment = subject->treatment.passes ? subject->treatment : usual_treatment;
            note_gain(tuning->job, subject, estimate, NO_PASSES);
        } else if (verdict_of(&result) == VERDICT_SLOWER) {
            subject->treatment = (struct treatment){NO_PASSES, .passes = NO_PASSES};
            subject->gains = "";
            note_gain(tuning->job, subject,
                      (struct estimate){1 / estimate.speedup, 1 / estimate.high, 1 / estimate.low}, tried);
        }
    }
}

static void conduct(struct job *job, void *context) {
    struct tuning *tuning = context;
    say("trying the default");
    variant_vector variants = run_survey(tuning);
    tuning->device = variants.items[0].comparison.device;
    choose_subjects(tuning, &variants.items[0].comparison);
    if (!tuning->experiment.interruption && (tuning->subjects.count == 0 || !tuning->device.name))
        job_fail(job, VKHONE_UNSUPPORTED, "no pipeline could be timed; 'vkhone ab' tells more");

    for (uint32_t i = 0; i < tuning->subjects.count; i++)
        pick_promising(job, variants, &tuning->subjects.items[i]);
    if (*rules_text(tuning))
        confirm_against_default(tuning);
    if (!tuning->experiment.interruption)
        confirm_against_none(tuning);

    const char *rules = rules_text(tuning);
    if (tuning->experiment.interruption && !*rules)
        job_fail(job, VKHONE_UNSUPPORTED, "interrupted before a gain was confirmed, so %s is not written",
                 tuning->output);
    write_rules(job, tuning->output,
                job_printf(job, "# Measured by vkhone tune on %s. Each gain has its 95%% interval.\n%s%s",
                           printable(job, tuning->device.name),
                           tuning->experiment.interruption
                               ? "# It was interrupted, so there may be more to gain.\n"
                               : "",
                           *rules ? rules : "# No variant was clearly faster than another.\n"));
    say("%s %s", *rules ? "the rules are in" : "nothing was clearly faster, so there are no rules in",
        tuning->output);
}

static int run(const struct invocation *invocation) {
    struct tuning tuning = {.job = invocation->job, .output = option_value(invocation, OUTPUT)};
    if (!tuning.output)
        return usage_error(invocation, "name the rule file to write, with -o");
    if (option_setting(invocation, SETTING_PASSES))
        return usage_error(invocation, "this command chooses the passes itself");
    if (!experiment_configure(&tuning.experiment, invocation))
        return EXIT_USAGE;
    if (!user_file_make_folder(tuning.job, tuning.output))
        return EXIT_FAILURE;
    bool succeeded = experiment_conduct(&tuning.experiment, conduct, &tuning);
    return launch_exit_status(!succeeded, tuning.experiment.interruption);
}

const struct command tune_command = {
    .name = "tune",
    .summary = "Find what makes each costly shader fastest, and write it as rules",
    .usage = "-o RULES [OPTION]... -- APP [ARGUMENT]...",
    .description =
        "Runs APP under several pass lists, with the values frozen that 'vkhone learn' would find, and with "
        "each subgroup size that is free to choose. It "
        "picks the most promising for each of the shaders that take the "
        "most time, and keeps it only if fresh runs confirm the gain. A shader that is faster untouched gets "
        "a rule that leaves it alone.\n"
        "The rules hold for this device and driver only. The limits apply to each step. Ctrl-C writes the "
        "rules that are confirmed by then.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
