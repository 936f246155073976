/* The findings as text for a terminal. */
#include "cli/commands/stats/report.h"

#include "ab/wording.h"
#include "cli/support/console.h"

enum {
    SHOWN_SHADERS = 20, /* in a list that the JSON has in full */
};

#define ROW_FORMAT "%-*s %12s %12s %9s %7s %7s\n"

static const char *number_text(struct job *job, double number) {
    return job_printf(job, "%.12g", number);
}

static const char *percent_text(struct job *job, const double *values) {
    if (values[SIDE_A] == values[SIDE_B])
        return "0%";
    return values[SIDE_A] ? job_printf(job, "%+.2f%%", 100 * (values[SIDE_B] / values[SIDE_A] - 1))
                          : "from 0";
}

static const char *tally_label(struct job *job, const struct tally *tally) {
    static const char *const marks[] = {[LOWER_IS_BETTER] = "",
                                        [HIGHER_IS_BETTER] = " (+)",
                                        [DIRECTION_UNKNOWN] = " (?)",
                                        [DIRECTION_NONE] = ""};
    return job_printf(job, "%s%s", tally->name, marks[tally->direction]);
}

static void print_totals(const struct findings *findings, int width) {
    struct job *job = findings->study->job;
    bool has[DIRECTION_NONE + 1] = {false};
    printf("\n" ROW_FORMAT, width, "statistic", "A", "B", "change", "helped", "hurt");
    for (uint32_t i = 0; i < findings->tallies.count; i++) {
        const struct tally *tally = &findings->tallies.items[i];
        has[tally->direction] = true;
        if (tally->direction != DIRECTION_NONE)
            printf(ROW_FORMAT, width, tally_label(job, tally), number_text(job, tally->totals[SIDE_A]),
                   number_text(job, tally->totals[SIDE_B]), percent_text(job, tally->totals),
                   number_text(job, tally->helped), number_text(job, tally->hurt));
    }
    if (has[HIGHER_IS_BETTER])
        puts("(+) Higher is better.");
    if (has[DIRECTION_UNKNOWN])
        puts("(?) vkhone does not know which way is better, and counts lower as helped.");
}

static void print_extremes(const struct findings *findings, int width, bool of_hurt) {
    struct job *job = findings->study->job;
    const char *heading = of_hurt ? "\nMost hurt, by statistic:\n" : "\nMost helped, by statistic:\n";
    for (uint32_t i = 0; i < findings->tallies.count; i++) {
        const struct tally *tally = &findings->tallies.items[i];
        struct change change = of_hurt ? tally->worst : tally->best;
        if (!change.subject || tally->direction == DIRECTION_NONE)
            continue;
        printf("%s%-*s %12s %12s %9s  %s\n", heading, width, tally_label(job, tally),
               number_text(job, change.values[SIDE_A]), number_text(job, change.values[SIDE_B]),
               percent_text(job, change.values), change.subject->title);
        heading = "";
    }
}

static void print_hurt_shader(const struct subject *subject) {
    const char *separator = ":", *name;
    struct change change;
    printf("  %s", subject->title);
    for (enum role role = ROLE_INSTRUCTIONS; role < ROLE_COUNT; role++) {
        if (!subject_change(subject, role, &name, &change) || change.values[SIDE_A] == change.values[SIDE_B])
            continue;
        printf("%s %s %.12g to %.12g", separator, name, change.values[SIDE_A], change.values[SIDE_B]);
        separator = ",";
    }
    putchar('\n');
}

static void print_effects(const struct findings *findings) {
    const struct study *study = findings->study;
    const uint32_t *effects = findings->effects;
    if (!findings->can_judge) {
        printf("\nShaders: %u identical. vkhone knows none of this driver's statistics as instructions, "
               "scratch\n"
               "or occupancy, so it cannot say which of the others are hurt.\n",
               effects[EFFECT_IDENTICAL]);
        return;
    }
    printf("\nShaders: %u identical, %u helped, %u hurt (%.1f%%), %u changed otherwise\n",
           effects[EFFECT_IDENTICAL], effects[EFFECT_HELPED], effects[EFFECT_HURT],
           100.0 * effects[EFFECT_HURT] / findings->built, effects[EFFECT_NEUTRAL]);
    for (uint32_t i = 0, shown = 0; i < study->subjects.count && shown < SHOWN_SHADERS; i++)
        if (subject_effect(&study->subjects.items[i]) == EFFECT_HURT) {
            print_hurt_shader(&study->subjects.items[i]);
            shown++;
        }
    if (effects[EFFECT_HURT] > SHOWN_SHADERS)
        printf("  and %u more, which --json lists\n", effects[EFFECT_HURT] - SHOWN_SHADERS);
}

static void print_creation(struct job *job, const struct tally *creation) {
    const double *totals = creation->totals;
    printf("\nCreation time, with vkhone's own: A %s, B %s", duration_text(job, totals[SIDE_A]),
           duration_text(job, totals[SIDE_B]));
    if (totals[SIDE_A] > 0)
        printf(", which is %.2f of A", totals[SIDE_B] / totals[SIDE_A]);
    putchar('\n');
}

static void print_failure(const struct subject *subject) {
    const char *a = subject->builds[SIDE_A].error, *b = subject->builds[SIDE_B].error;
    if (a && b && strcmp(a, b) == 0) {
        printf("  %s: %s\n", subject->title, a);
        return;
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (subject->builds[side].error)
            printf("  %s: under %s, %s\n", subject->title, side_name(side), subject->builds[side].error);
}

/* A shader that the layer forwarded looks as if the passes had made no difference. */
static void print_skipped(const struct study *study, enum side side) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < study->subjects.count; i++) {
        const struct subject *subject = &study->subjects.items[i];
        const char *reason = subject->builds[side].skipped;
        if (!reason || !subject_is_built(subject) || strcmp(reason, "the pass list is empty") == 0)
            continue;
        if (count == 0)
            printf("\nSent unchanged under %s:\n", side_name(side));
        if (count++ < SHOWN_SHADERS)
            printf("  %s: %s\n", subject->title, reason);
    }
    if (count > SHOWN_SHADERS)
        printf("  and %u more, which --json lists\n", count - SHOWN_SHADERS);
}

static void print_side(const struct study *study, enum side side) {
    uint32_t matched = 0;
    for (uint32_t i = 0; i < study->subjects.count; i++)
        matched += study->subjects.items[i].builds[side].rules.count > 0;
    printf("%s: %s", side_name(side), study->sides[side].settings[SETTING_PASSES]);
    if (matched || study->sides[side].settings[SETTING_RULES])
        printf(", with rules that fired on %u shader%s", matched, plural(matched));
    if (!matched && study->sides[side].settings[SETTING_RULES])
        printf("; a rule that names an application needs --application");
    putchar('\n');
}

static void print_statistics(const struct findings *findings) {
    int width = (int)strlen("statistic");
    for (uint32_t i = 0; i < findings->tallies.count; i++) {
        int length = (int)strlen(tally_label(findings->study->job, &findings->tallies.items[i]));
        width = length > width ? length : width;
    }
    print_totals(findings, width);
    print_extremes(findings, width, false);
    print_extremes(findings, width, true);
    print_effects(findings);
}

void findings_print(const struct findings *findings) {
    const struct study *study = findings->study;
    uint32_t count = study->subjects.count;
    printf("Built %u of %u shader%s", findings->built, count, plural(count));
    if (study->device)
        printf(" on %s, %s", study->device, *study->driver ? study->driver : "an unnamed driver");
    putchar('\n');
    for (enum side side = 0; side < SIDE_COUNT; side++)
        print_side(study, side);
    if (findings->tallies.count)
        print_statistics(findings);
    else if (findings->built)
        printf("\nThis driver %s, so there are only creation times.\n",
               study->has_statistics ? "gave no statistics" : "lacks VK_KHR_pipeline_executable_properties");
    if (findings->built)
        print_creation(study->job, &findings->creation);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        print_skipped(study, side);
    if (findings->built < count)
        puts("\nCould not be built, and left out above:");
    for (uint32_t i = 0; i < count; i++)
        print_failure(&study->subjects.items[i]);
}
