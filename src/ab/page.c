#include "ab/page.h"

#include "ab/wording.h"

enum {
    MOST_LISTED = 32
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<style>\n"
    ":root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --soft: #59636e; --rule: #d8dee4;\n"
    "  --faster: #0a7a55; --slower: #c2410c; --a: #59636e; --b: #1d5fd0 }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #12161c; --ink: #e6edf3; --soft: #9aa5b1;\n"
    "  --rule: #303844; --faster: #45d19e; --slower: #ff9461; --a: #9aa5b1; --b: #74aaff } }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page);\n"
    "  max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin: 2rem 0 .3rem }\n"
    "h3 { font-size: 1rem; margin: 0 0 .4rem } a { color: inherit; text-decoration-color: var(--rule) }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem } dd { margin: 0 }\n"
    "dt, thead, .note { color: var(--soft) } .note { margin-top: 0 } code { font-size: .85em }\n"
    ".caveats { border-left: 3px solid var(--slower); padding: .3rem 0 .3rem 1.8rem }\n"
    ".scroll { overflow-x: auto } table { border-collapse: collapse; width: 100% }\n"
    "th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--rule); text-align: right;\n"
    "  font-weight: normal; font-variant-numeric: tabular-nums; white-space: nowrap }\n"
    "th:first-child { text-align: left; white-space: normal; min-width: 8rem; padding-left: 0 }\n"
    ".text { text-align: left } .bar { width: 15%; min-width: 5rem; color: var(--b) }\n"
    ".whole > * { font-weight: 600 } .plot { width: 30%; min-width: 14rem; padding: 0 1.4rem }\n"
    "svg { display: block; width: 100%; overflow: visible; fill: currentColor }\n"
    "svg line { stroke: currentColor } svg text { font-size: 12px; fill: var(--soft) }\n"
    ".grid { color: var(--rule) } .even, .inconclusive { color: var(--soft) } .interval { stroke-width: 3 }\n"
    ".faster { color: var(--faster) } .slower { color: var(--slower) }\n"
    ".A { color: var(--a) } .B { color: var(--b) } .sample { opacity: .55 }\n"
    ".cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr));\n"
    "  gap: 1rem } section { border: 1px solid var(--rule); border-radius: 6px; padding: .8rem 1rem }\n"
    "section:target { border-color: var(--b) } section table, section dl { font-size: .87rem }\n"
    "</style>\n";

const char *escaped(struct job *job, const char *text) {
    text = printable(job, text);
    char *safe = JOB_NEW(job, char, strlen(text) * strlen("&#00;") + 1);
    for (char *end = safe; *text; text++)
        end += sprintf(end, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
    return safe;
}

void page_begin(FILE *stream, const char *title) {
    fprintf(stream, "%s<title>%s</title>\n", head, title);
}

void page_write_program(struct job *job, FILE *stream, char *const *program) {
    fputs("<dt>Program<dd>", stream);
    for (char *const *word = program; *word; word++)
        fprintf(stream, "%s ", escaped(job, *word));
}

void page_write_device(struct job *job, FILE *stream, const struct device_description *device) {
    if (device->name)
        fprintf(stream, "<dt>Device<dd>%s; %s", escaped(job, device->name),
                escaped(job, device->driver_info));
}

void page_write_caveats(struct job *job, FILE *stream, string_vector caveats) {
    if (caveats.count == 0)
        return;
    fputs("<ul class='caveats'>", stream);
    for (uint32_t i = 0; i < caveats.count; i++)
        fprintf(stream, "<li>%s", escaped(job, caveats.items[i]));
    fputs("</ul>\n", stream);
}

void page_write_notes(struct job *job, FILE *stream, string_vector notes) {
    for (uint32_t i = 0; i < notes.count; i++)
        fprintf(stream, "<p class='note'>%s</p>\n", escaped(job, notes.items[i]));
}

static void write_overflow(FILE *stream, uint32_t count) {
    if (count > MOST_LISTED)
        fprintf(stream, "<dt><dd>and %u more", count - MOST_LISTED);
}

void page_write_shaders(struct job *job, FILE *stream, const struct pipeline *pipeline) {
    fputs("<dl>", stream);
    for (uint32_t i = 0; i < pipeline->shaders.count && i < MOST_LISTED; i++)
        fprintf(stream, "<dt>%s<dd><code>%s</code>", escaped(job, pipeline->stages.items[i]),
                escaped(job, pipeline->shaders.items[i]));
    write_overflow(stream, pipeline->shaders.count);
    if (pipeline->specialization.count)
        fputs("<dt>values<dd>", stream);
    for (uint32_t i = 0; i < pipeline->specialization.count && i < MOST_LISTED; i++)
        fprintf(stream, "<code>%s</code> ", escaped(job, pipeline->specialization.items[i]));
    write_overflow(stream, pipeline->specialization.count);
    for (uint32_t i = 0; i < pipeline->members.count && i < MOST_LISTED; i++)
        fprintf(stream, "<dt><code>%s</code><dd>%s",
                escaped(job, pipeline_short_hash(job, pipeline->members.items[i])),
                escaped(job, pipeline_title(job, pipeline->members.items[i])));
    write_overflow(stream, pipeline->member_count);
    fputs("</dl>", stream);
}
