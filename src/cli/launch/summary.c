#include "cli/launch/summary.h"

#include "cli/support/console.h"
#include "rules/rule.h"

#include <stdlib.h>

enum {
    MAX_LINES = 12, /* of one kind; the report has the rest */
    MAX_HASHES = 6,
    SHORT_HASH = 8,
};

/* A shader under a heading: a reason for skipping it, or a rule that fired on it. */
struct mention {
    const char *heading, *hash;
};

typedef VECTOR(struct mention) mention_vector;

static void say_totals(struct job *job, const struct launch_outcome *outcome) {
    unsigned optimized = 0, cached = 0, replaced = 0, skipped = 0;
    double bytes_in = 0, bytes_out = 0, microseconds = 0;
    FOR_EACH_RECORD(record, outcome, "shader") {
        if (field_is(record, "result", "skipped"))
            skipped++;
        else if (field_is(record, "result", "replaced"))
            replaced++;
        else if (field_is(record, "cache", "hit"))
            cached++;
        else
            optimized++;
        bytes_in += field_number(record, "bytes_in");
        bytes_out += field_number(record, "bytes_out");
        microseconds += field_number(record, "microseconds");
    }
    unsigned total = optimized + cached + replaced + skipped;
    if (total == 0) {
        say("the layer loaded, but the program gave it no shaders");
        return;
    }
    say("%u shader%s: %u optimized, %u cached, %u skipped%s", total, plural(total), optimized, cached,
        skipped, replaced ? job_printf(job, ", %u replaced", replaced) : "");
    say("%.0f bytes in, %.0f bytes out (%.0f%%), in %.2f ms", bytes_in, bytes_out,
        bytes_in > 0 ? 100 * bytes_out / bytes_in : 100, microseconds / 1000);
}

static int compare_headings(const void *a, const void *b) {
    return strcmp(((const struct mention *)a)->heading, ((const struct mention *)b)->heading);
}

static int compare_mentions(const void *a, const void *b) {
    int order = compare_headings(a, b);
    return order ? order : strcmp(((const struct mention *)a)->hash, ((const struct mention *)b)->hash);
}

/* Steps over the sorted mentions that share a heading. Returns "2 shaders (3fa94c1e, 5ca08389)". */
static const char *take_group(struct job *job, const mention_vector *mentions, uint32_t *next) {
    const struct mention *first = &mentions->items[*next];
    const char *hashes = "";
    unsigned count = 0;
    for (; *next < mentions->count && compare_headings(first, &mentions->items[*next]) == 0; ++*next) {
        const struct mention *mention = &mentions->items[*next];
        if (mention > first && compare_mentions(mention - 1, mention) == 0)
            continue;
        if (++count <= MAX_HASHES)
            hashes = job_printf(job, "%s%s%.*s", hashes, count > 1 ? ", " : "", SHORT_HASH, mention->hash);
    }
    return job_printf(job, "%u shader%s (%s%s)", count, plural(count), hashes,
                      count > MAX_HASHES ? ", ..." : "");
}

static void say_rest(unsigned count, const char *what) {
    if (count > MAX_LINES)
        say("and %u more %s; --report FILE lists them all", count - MAX_LINES, what);
}

static void say_groups(struct job *job, mention_vector *mentions, bool are_rules) {
    if (mentions->count)
        qsort(mentions->items, mentions->count, sizeof *mentions->items, compare_mentions);
    unsigned count = 0;
    for (uint32_t next = 0; next < mentions->count; count++) {
        const char *heading = mentions->items[next].heading;
        const char *shaders = take_group(job, mentions, &next);
        if (count < MAX_LINES && are_rules)
            say("rule [%s] fired on %s", heading, shaders);
        else if (count < MAX_LINES)
            say("skipped %s: %s", shaders, heading);
    }
    say_rest(count, are_rules ? "rules fired" : "reasons");
}

static bool is_waiting(const cJSON *record) {
    return field_is(record, "event", "rule_waiting");
}

/* How far a rule got on one device: the key that stopped it, or past them all if it fired. */
static enum rule_key progress_of(const cJSON *record) {
    if (is_waiting(record))
        return RULE_SHADER;
    enum rule_key key = 0;
    while (key < RULE_KEY_COUNT && !field_is(record, "unmatched", rule_keys[key]))
        key++;
    return key;
}

static int compare_places(const cJSON *a, const cJSON *b) {
    int order = strcmp(field_text(a, "file"), field_text(b, "file"));
    return order ? order : (int)(field_number(a, "line") - field_number(b, "line"));
}

static int compare_rule_records(const void *left, const void *right) {
    const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
    int order = compare_places(a, b);
    order = order ? order : (int)progress_of(b) - (int)progress_of(a);
    return order ? order : is_waiting(a) - is_waiting(b);
}

/* What a rule wanted in vain. Of a device that never ended, it is not known which condition that was. */
static const char *unmet_conditions(struct job *job, const cJSON *record) {
    if (is_waiting(record))
        return job_printf(job, "%.400s", field_text(record, "conditions"));
    const char *wanted = field_text(record, "wanted");
    bool is_negated = field_flag(record, "negated");
    return *wanted
               ? job_printf(job, "%s %s %.100s", field_text(record, "unmatched"), sign_of(is_negated), wanted)
               : "";
}

static void say_unmatched(struct job *job, const cJSON *record) {
    const char *conditions = unmet_conditions(job, record), *why = "no shader reached it";
    if (progress_of(record) < RULE_SHADER)
        why = job_printf(job, "it wants %s, and found '%s'", conditions, field_text(record, "found"));
    else if (*conditions)
        why = job_printf(job, "it wants %s, and found no such shader", conditions);
    say("rule [%s] never matched: %s", field_text(record, "name"), why);
}

/*
 * Each device has its own records of a rule. The one that came nearest to firing speaks for them. Where a
 * device never ended, only the sorted names in the shaders' records tell whether the rule fired.
 */
static void say_unmatched_rules(struct job *job, const struct launch_outcome *outcome,
                                const mention_vector *fired) {
    VECTOR(const cJSON *) records = {0};
    for (const cJSON *record = outcome->records->child; record; record = record->next)
        if (is_waiting(record) || field_is(record, "event", "rule"))
            VECTOR_PUSH(job, records, record);
    if (records.count)
        qsort(records.items, records.count, sizeof *records.items, compare_rule_records);
    unsigned count = 0;
    for (uint32_t next = 0; next < records.count;) {
        const cJSON *nearest = records.items[next];
        int unended = 0;
        for (; next < records.count && compare_places(nearest, records.items[next]) == 0; next++)
            unended +=
                is_waiting(records.items[next]) ? 1 : -(progress_of(records.items[next]) >= RULE_SHADER);
        const struct mention name = {.heading = field_text(nearest, "name")};
        bool has_fired = progress_of(nearest) == RULE_KEY_COUNT ||
                         (unended > 0 && fired->count &&
                          bsearch(&name, fired->items, fired->count, sizeof name, compare_headings));
        if (!has_fired && count++ < MAX_LINES)
            say_unmatched(job, nearest);
    }
    say_rest(count, "rules never matched");
}

void summary_print(struct job *job, const struct launch_outcome *outcome) {
    mention_vector skipped = {0}, fired = {0};
    FOR_EACH_RECORD(record, outcome, "shader") {
        const char *hash = field_text(record, "hash");
        if (field_is(record, "result", "skipped"))
            VECTOR_PUSH(job, skipped, (struct mention){field_text(record, "reason"), hash});
        const cJSON *names = cJSON_GetObjectItemCaseSensitive(record, "rules");
        for (const cJSON *name = names ? names->child : NULL; name; name = name->next)
            if (cJSON_IsString(name))
                VECTOR_PUSH(job, fired, (struct mention){name->valuestring, hash});
    }
    say_totals(job, outcome);
    say_groups(job, &skipped, false);
    say_groups(job, &fired, true);
    say_unmatched_rules(job, outcome, &fired);
}
