/* The profile as tables for a terminal. */
#include "ab/profile/profile.h"
#include "ab/wording.h"

enum {
    SHOWN_ROWS = 30,
    SHOWN_CREATIONS = 5,
    SHOWN_STATISTICS = 3, /* of this many pipelines */
};

#define TIME_FORMAT "%6s %9s %9s %9s %9s  %-17s %-8s  %s\n"
#define CREATION_FORMAT "%9s %9s  %-8s  %s\n"

static void write_lines(FILE *stream, string_vector lines) {
    for (uint32_t i = 0; i < lines.count; i++)
        fprintf(stream, "%s\n", lines.items[i]);
}

static void write_times(struct job *job, FILE *stream, profile_rows rows, const char *subject) {
    uint32_t shown = profile_shown_count(rows, SHOWN_ROWS);
    fprintf(stream, TIME_FORMAT, "share", "time", "uses", "each", "creation", "stages", "shader", subject);
    for (const struct profile_row *row = rows.items; row < rows.items + shown; row++) {
        const struct pipeline *pipeline = row->pipeline;
        fprintf(stream, TIME_FORMAT, job_printf(job, "%.1f%%", 100 * row->share),
                duration_text(job, row->nanoseconds), job_printf(job, "%.0f", row->commands),
                duration_text(job, row->nanoseconds / row->commands),
                optional_duration_text(job, pipeline->all_creation_nanoseconds),
                pipeline_stages_text(job, pipeline), pipeline_short_hash(job, pipeline),
                profile_row_title(job, row));
    }
    write_lines(stream, profile_unlisted(job, rows, shown));
    fputc('\n', stream);
}

static void write_creations(struct job *job, FILE *stream, profile_rows rows) {
    fprintf(stream, "The slowest creations:\n" CREATION_FORMAT, "creation", "first use", "shader",
            "pipeline");
    for (uint32_t i = 0; i < rows.count && i < SHOWN_CREATIONS; i++) {
        const struct pipeline *pipeline = rows.items[i].pipeline;
        fprintf(stream, CREATION_FORMAT, duration_text(job, pipeline->all_creation_nanoseconds),
                optional_duration_text(job, rows.items[i].first_use_nanoseconds),
                pipeline_short_hash(job, pipeline), pipeline_title(job, pipeline));
    }
    fputc('\n', stream);
}

/* A line for each of the driver's executables. */
static void write_statistics(struct job *job, FILE *stream, const struct pipeline *pipeline) {
    if (pipeline->statistics.count == 0)
        return;
    fprintf(stream, "The driver on %s:", pipeline_title(job, pipeline));
    for (uint32_t i = 0; i < pipeline->statistics.count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics.items[i];
        if (i == 0 || strcmp(statistic->executable, statistic[-1].executable) != 0)
            fprintf(stream, "\n  %s:", printable(job, statistic->executable));
        else
            fputc(',', stream);
        fprintf(stream, " %s %s", printable(job, statistic->name),
                printable(job, statistic_value(statistic, SIDE_A)));
    }
    fputs("\n\n", stream);
}

void profile_write_table(const struct profile *profile, FILE *stream) {
    struct job *job = profile->run.job;
    if (profile->run.device.name)
        fprintf(stream, "On %s\n\n", printable(job, profile->run.device.name));
    if (comparison_misses_draws(&profile->run))
        write_times(job, stream, profile->passes, "render pass");
    if (profile->pipelines.count) {
        write_times(job, stream, profile->pipelines, "pipeline");
        write_creations(job, stream, profile->creations);
    }
    for (uint32_t i = 0; i < profile_shown_count(profile->pipelines, SHOWN_STATISTICS); i++)
        write_statistics(job, stream, profile->pipelines.items[i].pipeline);
    fprintf(stream, "%s\n%s\n", profile_time_summary(profile), profile_creation_summary(profile));
    write_lines(stream, profile_caveats(profile));
}
