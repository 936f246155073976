#include "rewrite/shader_records.h"

#include "core/records.h"
#include "host/job_text.h"
#include "os/folder.h"
#include "rules/outline.h"
#include "rules/rule.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void gather_warnings(struct buffer *warnings, const struct rewrite *rewrite) {
    const struct shader *shader = rewrite->shader;
    if (shader->plan.warnings.length)
        buffer_append(warnings, shader->plan.warnings.text, shader->plan.warnings.length);
    if (rewrite->entry && cache_entry_warnings(rewrite->entry)[0])
        buffer_printf(warnings, "%s", cache_entry_warnings(rewrite->entry));
    if (rewrite->failed_freezing)
        buffer_printf(warnings, "nothing is frozen: %s\n", cache_entry_reason(rewrite->failed_freezing));
    if (!rewrite_ran_passes(rewrite) && pass_set_has_workarounds(&shader->passes))
        buffer_printf(warnings, "the workarounds in '%s' were not applied: %s\n", shader->plan.passes,
                      rewrite->record.reason);
    if (!rewrite_ran_passes(rewrite) && shader->plan.decision.substitute_count)
        buffer_printf(warnings, "substitute was not applied: %s\n", rewrite->record.reason);
}

static void log_rewrite(const struct log *log, const struct shader_record *shader) {
    struct hash_text hash = hash_text(shader->hash);
    for (const char *line = shader->warnings ? shader->warnings : ""; *line;) {
        size_t length = strcspn(line, "\n");
        log_warn(log, "shader %s: %.*s", hash.digits, (int)length, line);
        line += length + (line[length] != '\0');
    }
    if (shader->result == SHADER_SKIPPED)
        log_info(log, "shader %s was skipped: %s", hash.digits, shader->reason);
    else
        log_info(log, "shader %s was %s: %zu to %zu bytes%s", hash.digits,
                 shader->result == SHADER_REPLACED ? "replaced" : "optimized", shader->bytes_in,
                 shader->bytes_out, shader->cache == CACHE_USE_HIT ? ", from the cache" : "");
    for (size_t i = 0; i < shader->rule_count; i++)
        log_debug(log, "shader %s matched the rule [%s]", hash.digits, shader->rules[i]);
}

void report_rewrite(const struct device *device, const struct rewrite *rewrite) {
    struct buffer warnings = {0};
    gather_warnings(&warnings, rewrite);
    struct shader_record shader = rewrite->record;
    shader.warnings = warnings.text;
    log_rewrite(&device->instance->settings.log, &shader);
    if (is_reporting(device->instance)) {
        struct buffer record = record_begin_shader("shader", &shader);
        const struct configuration *configuration = rewrite->shader->configuration;
        record_string(&record, "hash_out", hash_text(hash_bytes(rewrite->code, rewrite->size)).digits);
        if (configuration != &configuration->rewriter->configuration)
            record_bool(&record, "twin", true);
        if (rewrite->entry_point) {
            record_bool(&record, "specialized", true);
            record_string(&record, "entry_point", rewrite->entry_point);
            record_string(&record, "variant", hash_text(rewrite->variant).digits);
        }
        if (rewrite->narrowed && rewrite->narrowed->plan.subgroup_size)
            record_number(&record, "subgroup_size", rewrite->narrowed->plan.subgroup_size);
        report_write(device->instance, &record);
    }
    buffer_free(&warnings);
}

void report_rejection(const struct device *device, const struct shader *shader,
                      const struct rewrite *rewrite) {
    static const char reason[] = "the driver rejected the rewritten shader, and accepted the original";
    struct rewrite original = shader_skip(shader, reason);
    original.record.cache = rewrite->record.cache;
    original.record.nanoseconds = rewrite->record.nanoseconds;
    log_warn(&device->instance->settings.log, "shader %s: %s", hash_text(original.record.hash).digits,
             reason);
    report_rewrite(device, &original);
    const struct rewriter *rewriter = shader->configuration->rewriter;
    if (rewrite->filtered)
        rewriter->filter->rejected(rewriter->filter_context, rewrite, &rewrite->use, reason);
}

static void warn_of_dump(const struct settings *settings, int error) {
    if (error)
        log_warn(&settings->log, "cannot write to the dump folder %s: %s", settings->values[SETTING_DUMP_DIR],
                 error_text(error));
}

static int dump(const char *folder, const char *name, const char *ending, const void *code, size_t size) {
    char *path = string_printf("%s/%s%s", folder, name, ending);
    int error = path ? file_replace(path, code, size, FILE_SHARED) : ENOMEM;
    if (error == ENOENT && (error = folder_make(folder, FILE_SHARED)) == 0)
        error = file_replace(path, code, size, FILE_SHARED);
    free(path);
    return error;
}

struct index_entry {
    const struct settings *settings;
    const struct shader *shader;
};

static void append_to_index(struct job *job, void *context) {
    const struct index_entry *entry = context;
    const struct shader *shader = entry->shader;
    const char *path = job_printf(job, "%s/index.jsonl", entry->settings->values[SETTING_DUMP_DIR]);
    struct shader_outline outline = shader_outline(job, shader->code, shader->size);
    struct buffer record = record_begin("shader");
    record_string(&record, "hash", hash_text(shader->hash).digits);
    record_number(&record, "bytes", shader->size);
    record_string(&record, "source", outline.source);
    record_begin_array(&record, "entry_points");
    for (uint32_t i = 0; i < outline.entry_points.count; i++) {
        record_begin_object(&record, NULL);
        record_string(&record, "name", outline.entry_points.items[i].name);
        record_string(&record, "stage", stage_name(outline.entry_points.items[i].execution_model));
        record_end_object(&record);
    }
    record_end_array(&record);
    record_end(&record);
    warn_of_dump(entry->settings, record.failed ? ENOMEM : file_append(path, record.text, record.length));
    buffer_free(&record);
}

/* A shader enters the index when it enters the folder, so further runs repeat nothing. */
static int dump_original(const struct device *device, const struct shader *shader) {
    const struct settings *settings = &device->instance->settings;
    const char *folder = settings->values[SETTING_DUMP_DIR];
    struct hash_text name = hash_text(shader->hash);
    char *path = string_printf("%s/%s.spv", folder, name.digits);
    bool is_new = path && !file_exists(path);
    free(path);
    int error = dump(folder, name.digits, ".spv", shader->code, shader->size);
    if (!error && is_new)
        try_or_warn(device, "cannot index a dumped shader", append_to_index,
                    &(struct index_entry){settings, shader});
    return error;
}

void dump_rewrite(const struct device *device, const struct rewrite *rewrite) {
    const struct settings *settings = &device->instance->settings;
    const char *folder = settings->values[SETTING_DUMP_DIR];
    if (!folder)
        return;
    const struct shader *shader = rewrite->shader;
    struct hash_text name = hash_text(shader->hash);
    char ending[HASH_DIGITS] = ".out.spv";
    if (rewrite->entry_point)
        (void)snprintf(ending, sizeof ending, "-%.12s.out.spv", hash_text(rewrite->variant).digits);
    int error = dump_original(device, shader);
    if (!error)
        error = dump(folder, name.digits, ending, rewrite->code, rewrite->size);
    warn_of_dump(settings, error);
}

bool dump_wants_uses(const struct device *device, const struct shader *shader) {
    return device->instance->settings.values[SETTING_DUMP_DIR] && shader_has_choices(shader);
}

static struct buffer use_record(const struct shader_use *use, struct spec_values values) {
    struct buffer record = record_begin("use");
    record_string(&record, "entry_point", use->entry_point);
    record_number(&record, "stage", use->stage);
    record_begin_array(&record, "specialization");
    for (size_t i = 0; i < values.count; i++) {
        char bits[sizeof "0x" + 2 * sizeof values.items->bits];
        (void)snprintf(bits, sizeof bits, "0x%" PRIx64, values.items[i].bits);
        record_begin_object(&record, NULL);
        record_number(&record, "id", values.items[i].id);
        record_number(&record, "size", values.items[i].size);
        record_string(&record, "bits", bits);
        record_end_object(&record);
    }
    record_end_array(&record);
    record_end(&record);
    return record;
}

void dump_use(const struct device *device, struct hash shader, const struct shader_use *use) {
    const struct settings *settings = &device->instance->settings;
    uint32_t count;
    vkhone_spec_value *items = use->entry_point ? shader_use_values(use, &count) : NULL;
    if (!items)
        return;
    const struct spec_values values = {items, count};
    char ending[HASH_DIGITS];
    (void)snprintf(ending, sizeof ending, "-%.12s.json", hash_text(shader_use_variant(use, values)).digits);
    struct buffer record = use_record(use, values);
    warn_of_dump(settings, record.failed ? ENOMEM
                                         : dump(settings->values[SETTING_DUMP_DIR], hash_text(shader).digits,
                                                ending, record.text, record.length));
    buffer_free(&record);
    free(items);
}
