#include "core/records.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_reporting(const struct instance *instance) {
    return instance->settings.values[SETTING_REPORT] || instance->run_report;
}

int records_append(const char *path, const struct buffer *records) {
    if (strcmp(path, SETTING_STANDARD_ERROR) == 0)
        return file_write_descriptor(STDERR_FILENO, records->text, records->length);
    int error = file_append(path, records->text, records->length);
    const char *slash = strrchr(path, '/');
    char *folder = error == ENOENT && slash ? strndup(path, (size_t)(slash - path)) : NULL;
    if (folder && file_make_folders(folder, ACCESSPERMS) == 0)
        error = file_append(path, records->text, records->length);
    free(folder);
    return error;
}

void report_append(const struct instance *instance, struct buffer *records) {
    const char *path = instance->settings.values[SETTING_REPORT];
    int error = path && !records->failed ? records_append(path, records) : 0;
    if (error)
        log_warn(&instance->settings.log, "cannot write the report %s: %s", path, error_text(error));
    /* An application may outlive the `vkhone run` that started it, and with it this file's folder. */
    if (instance->run_report && !records->failed)
        (void)file_append(instance->run_report, records->text, records->length);
    buffer_free(records);
}

void report_write(const struct instance *instance, struct buffer *record) {
    record_number(record, "pid", (uint64_t)getpid());
    record_end(record);
    report_append(instance, record);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

void report_instance(const struct instance *instance) {
    const char *passes = or_empty(instance->settings.values[SETTING_PASSES]);
    log_info(&instance->settings.log, "version %s, passes %s, application '%s', engine '%s'",
             vkhone_version(), passes, or_empty(instance->application), or_empty(instance->engine));
    if (!is_reporting(instance))
        return;
    struct buffer record = record_begin("instance");
    record_string(&record, "version", vkhone_version());
    record_string(&record, "passes", passes);
    record_string(&record, "application", or_empty(instance->application));
    record_string(&record, "engine", or_empty(instance->engine));
    report_write(instance, &record);
}

void report_device(const struct device *device) {
    if (device->instance->disabled)
        return;
    struct rule_facts facts = physical_device_facts(&device->physical);
    log_info(&device->instance->settings.log, "device %s (%s), driver %s %s (%s)", fact_device(&facts).text,
             facts.device_name, fact_driver(&facts).text, fact_driver_version(&facts).text,
             facts.driver_info);
    if (!is_reporting(device->instance))
        return;
    struct buffer record = record_begin("device");
    rule_facts_record(&record, &facts);
    report_write(device->instance, &record);
    if (device->rules) {
        struct buffer records = device_rules_report(device->rules, RULES_AT_START);
        report_append(device->instance, &records);
    }
}

static void gather_warnings(struct buffer *warnings, const struct rewrite *rewrite) {
    const struct shader *shader = rewrite->shader;
    if (shader->plan.warnings.length)
        buffer_append(warnings, shader->plan.warnings.text, shader->plan.warnings.length);
    if (rewrite->entry && cache_entry_warnings(rewrite->entry)[0])
        buffer_printf(warnings, "%s", cache_entry_warnings(rewrite->entry));
    bool ran_passes = rewrite->entry && rewrite->entry->header.status == VKHONE_OK;
    if (!ran_passes && pass_set_has_workarounds(&shader->passes))
        buffer_printf(warnings, "the workarounds in '%s' were not applied: %s\n", shader->plan.passes,
                      rewrite->record.reason);
}

static void log_rewrite(const struct log *log, const struct shader_record *shader) {
    struct hash_text hash = hash_text(shader->hash);
    for (const char *line = or_empty(shader->warnings); *line;) {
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
        if (rewrite->entry_point) {
            record_bool(&record, "specialized", true);
            record_string(&record, "entry_point", rewrite->entry_point);
            record_string(&record, "variant", hash_text(rewrite->variant).digits);
        }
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
}

static int dump(const char *folder, const char *name, const char *ending, const void *code, size_t size) {
    char *path = string_printf("%s/%s%s", folder, name, ending);
    int error = path ? file_replace(path, code, size, DEFFILEMODE) : ENOMEM;
    if (error == ENOENT && (error = file_make_folders(folder, ACCESSPERMS)) == 0)
        error = file_replace(path, code, size, DEFFILEMODE);
    free(path);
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
    int error = dump(folder, name.digits, ".spv", shader->code, shader->size);
    if (!error)
        error = dump(folder, name.digits, ending, rewrite->code, rewrite->size);
    if (error)
        log_warn(&settings->log, "cannot write to the dump folder %s: %s", folder, error_text(error));
}
