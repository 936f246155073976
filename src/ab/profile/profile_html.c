/* The profile as one HTML page. */
#include "ab/page.h"
#include "ab/profile/profile.h"
#include "ab/wording.h"

enum {
    SHOWN_ROWS = 100,
    SHOWN_CREATIONS = 20,
};

static void write_bar(FILE *stream, double share) {
    fprintf(stream,
            "<td>%.1f%%<td class='bar'><svg height='10' aria-hidden='true'>"
            "<rect width='%.1f%%' height='10'/></svg>",
            100 * share, 100 * share);
}

/* `subject` also names the table, and the cards that it links to. */
static void write_times(struct job *job, FILE *stream, profile_rows rows, const char *subject) {
    uint32_t shown = profile_shown_count(rows, SHOWN_ROWS);
    fprintf(stream,
            "<h2>GPU time by %s</h2>\n<div class='scroll'><table id='by-%s'><thead><tr><th>Name"
            "<th class='text'>Stages<th>Shader<th>Share<th><th>Time<th>Uses<th>Each<th>Creation<tbody>\n",
            subject, subject);
    for (uint32_t i = 0; i < shown; i++) {
        const struct profile_row *row = &rows.items[i];
        fprintf(stream, "<tr><th><a href='#%s-%u'>%s</a><td class='text'>%s<td><code>%s</code>", subject, i,
                escaped(job, profile_row_title(job, row)),
                escaped(job, pipeline_stages_text(job, row->pipeline)),
                escaped(job, pipeline_short_hash(job, row->pipeline)));
        write_bar(stream, row->share);
        fprintf(stream, "<td>%s<td>%.0f<td>%s<td>%s\n", duration_text(job, row->nanoseconds), row->commands,
                duration_text(job, row->nanoseconds / row->commands),
                optional_duration_text(job, row->pipeline->all_creation_nanoseconds));
    }
    fputs("</table></div>\n", stream);
    page_write_notes(job, stream, profile_unlisted(job, rows, shown));
}

static void write_creations(const struct profile *profile, FILE *stream) {
    struct job *job = profile->run.job;
    double all = profile->creation_nanoseconds + profile->first_use_nanoseconds;
    fprintf(
        stream,
        "<h2>The slowest creations</h2>\n<p class='note'>%s</p>\n<div class='scroll'><table id='creations'>"
        "<thead><tr><th>Name<th>Shader<th>Share<th><th>Creation<th>First use<tbody>\n",
        profile_creation_summary(profile));
    for (uint32_t i = 0; i < profile->creations.count && i < SHOWN_CREATIONS; i++) {
        const struct profile_row *row = &profile->creations.items[i];
        double creation = row->pipeline->all_creation_nanoseconds;
        fprintf(stream, "<tr><th>%s<td><code>%s</code>", escaped(job, pipeline_title(job, row->pipeline)),
                escaped(job, pipeline_short_hash(job, row->pipeline)));
        write_bar(stream, all > 0 ? (creation + row->first_use_nanoseconds) / all : 0);
        fprintf(stream, "<td>%s<td>%s\n", duration_text(job, creation),
                optional_duration_text(job, row->first_use_nanoseconds));
    }
    fputs("</table></div>\n", stream);
}

static void write_cards(struct job *job, FILE *stream, profile_rows rows, const char *subject) {
    uint32_t shown = profile_shown_count(rows, SHOWN_ROWS);
    for (uint32_t i = 0; i < shown; i++) {
        const struct pipeline *pipeline = rows.items[i].pipeline;
        fprintf(stream, "<section id='%s-%u'><h3>%s</h3>\n<table>", subject, i,
                escaped(job, pipeline_title(job, pipeline)));
        for (uint32_t j = 0; j < pipeline->statistics.count; j++) {
            const struct driver_statistic *statistic = &pipeline->statistics.items[j];
            fprintf(stream, "<tr><th>%s: %s<td>%s", escaped(job, statistic->executable),
                    escaped(job, statistic->name), escaped(job, statistic_value(statistic, SIDE_A)));
        }
        fputs("</table>", stream);
        page_write_shaders(job, stream, pipeline);
        fputs("</section>\n", stream);
    }
}

void profile_write_html(const struct profile *profile, FILE *stream) {
    struct job *job = profile->run.job;
    bool shows_passes = comparison_misses_draws(&profile->run);
    page_begin(stream, "vkhone profile");
    fprintf(stream, "<h1>%s</h1>\n<dl>", profile_time_summary(profile));
    page_write_program(job, stream, profile->program);
    page_write_device(job, stream, &profile->run.device);
    fputs("</dl>\n", stream);
    page_write_caveats(job, stream, profile_caveats(profile));
    if (shows_passes)
        write_times(job, stream, profile->passes, "pass");
    write_times(job, stream, profile->pipelines, "pipeline");
    write_creations(profile, stream);
    fputs("<h2>Shaders</h2>\n<div class='cards'>\n", stream);
    if (shows_passes)
        write_cards(job, stream, profile->passes, "pass");
    write_cards(job, stream, profile->pipelines, "pipeline");
    fputs("</div>\n</html>\n", stream);
}
