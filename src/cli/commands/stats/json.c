/* The findings as one JSON object. cJSON ignores additions to a NULL parent. */
#include "cli/commands/stats/report.h"

#include "host/report.h"

static const char *const side_keys[] = {[SIDE_A] = "a", [SIDE_B] = "b"};
static const char *const effect_names[EFFECT_COUNT] = {[EFFECT_IDENTICAL] = "identical",
                                                       [EFFECT_NEUTRAL] = "changed",
                                                       [EFFECT_HELPED] = "helped",
                                                       [EFFECT_HURT] = "hurt"};
static const char *const role_names[ROLE_COUNT] = {
    [ROLE_INSTRUCTIONS] = "instructions", [ROLE_SCRATCH] = "scratch", [ROLE_OCCUPANCY] = "occupancy"};
static const char *const direction_names[] = {
    [LOWER_IS_BETTER] = "lower", [HIGHER_IS_BETTER] = "higher", [DIRECTION_UNKNOWN] = "unknown"};

/* Leaves out a NULL text. A path need not be UTF-8, as JSON must, so the report's writer quotes it. */
static void add_text(cJSON *object, const char *key, const char *text) {
    struct buffer quoted = {0};
    if (text)
        record_string(&quoted, NULL, text);
    if (text && !quoted.failed)
        cJSON_AddRawToObject(object, key, quoted.text);
    buffer_free(&quoted);
}

static void add_build(cJSON *object, const struct build *build) {
    cJSON_AddNumberToObject(object, "creation_nanoseconds", build->error ? 0 : build->nanoseconds);
    cJSON *statistics = cJSON_AddObjectToObject(object, "statistics");
    for (uint32_t i = 0; i < build->statistics.count; i++)
        cJSON_AddRawToObject(statistics, build->statistics.items[i].name, build->statistics.items[i].text);
    add_text(object, "error", build->error);
    add_text(object, "unchanged_because", build->skipped);
    cJSON *rules = build->rules.count ? cJSON_AddArrayToObject(object, "rules") : NULL;
    for (uint32_t i = 0; rules && i < build->rules.count; i++)
        cJSON_AddItemToArray(rules, cJSON_CreateString(build->rules.items[i]));
}

static cJSON *subject_json(const struct subject *subject) {
    cJSON *object = cJSON_CreateObject();
    add_text(object, "file", subject->file);
    add_text(object, "entry_point", subject->entry_point);
    add_text(object, "stage", subject->stage_name);
    if (subject->specialization)
        cJSON_AddRawToObject(object, "specialization", subject->specialization);
    add_text(object, "effect", effect_names[subject_effect(subject)]);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        add_build(cJSON_AddObjectToObject(object, side_keys[side]), &subject->builds[side]);
    return object;
}

static void add_sides(cJSON *object, const double *values) {
    for (enum side side = 0; side < SIDE_COUNT; side++)
        cJSON_AddNumberToObject(object, side_keys[side], values[side]);
}

static void add_extreme(cJSON *tally, const char *key, struct change change) {
    if (!change.subject)
        return;
    cJSON *object = cJSON_AddObjectToObject(tally, key);
    add_text(object, "file", change.subject->file);
    add_sides(object, change.values);
}

static void add_tally(cJSON *parent, const char *key, const struct tally *tally) {
    cJSON *object = cJSON_AddObjectToObject(parent, key);
    add_sides(object, tally->totals);
    add_text(object, "better", direction_names[tally->direction]);
    add_text(object, "role", role_names[tally->role]);
    cJSON_AddNumberToObject(object, "helped", tally->helped);
    cJSON_AddNumberToObject(object, "hurt", tally->hurt);
    add_extreme(object, "best", tally->best);
    add_extreme(object, "worst", tally->worst);
}

const char *findings_json(const struct findings *findings) {
    const struct study *study = findings->study;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "version", 1);
    add_text(root, "device", study->device);
    add_text(root, "driver", study->driver);
    cJSON *passes = cJSON_AddObjectToObject(root, "passes");
    for (enum side side = 0; side < SIDE_COUNT; side++)
        add_text(passes, side_keys[side], study->sides[side].settings[SETTING_PASSES]);
    cJSON *counts = cJSON_AddObjectToObject(root, "counts");
    cJSON_AddNumberToObject(counts, "built", findings->built);
    cJSON_AddNumberToObject(counts, "failed", study->subjects.count - findings->built);
    for (enum effect effect = 0; findings->tallies.count && effect < EFFECT_UNJUDGED; effect++)
        cJSON_AddNumberToObject(counts, effect_names[effect], findings->effects[effect]);
    add_tally(root, "creation_nanoseconds", &findings->creation);
    cJSON *totals = cJSON_AddObjectToObject(root, "totals");
    for (uint32_t i = 0; i < findings->tallies.count; i++)
        if (findings->tallies.items[i].direction != DIRECTION_NONE)
            add_tally(totals, findings->tallies.items[i].name, &findings->tallies.items[i]);
    cJSON *shaders = cJSON_AddArrayToObject(root, "shaders");
    for (uint32_t i = 0; i < study->subjects.count; i++)
        cJSON_AddItemToArray(shaders, subject_json(&study->subjects.items[i]));
    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    return job_printf(study->job, "%s\n", job_adopt_string(study->job, text));
}
