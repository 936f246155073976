#include "core/records.h"

#include "os/folder.h"
#include "os/path.h"
#include "os/self.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool is_reporting(const struct instance *instance) {
    return instance->settings.values[SETTING_REPORT] || instance->run_report;
}

int records_append(const struct log *log, const char *path, const struct buffer *records) {
    if (strcmp(path, SETTING_STANDARD_ERROR) == 0)
        return error_stream_write(&log->stream, records->text, records->length);
    int error = file_append(path, records->text, records->length);
    char *folder = error == ENOENT ? string_copy_start(path, (size_t)(path_name(path) - path)) : NULL;
    if (folder && folder[0] && folder_make(folder, FILE_SHARED) == 0)
        error = file_append(path, records->text, records->length);
    free(folder);
    return error;
}

void report_append(const struct instance *instance, struct buffer *records) {
    const char *path = instance->settings.values[SETTING_REPORT];
    int error = path && !records->failed ? records_append(&instance->settings.log, path, records) : 0;
    if (error)
        log_warn(&instance->settings.log, "cannot write the report %s: %s", path, error_text(error));
    /* An application may outlive the `vkhone run` that started it, and with it this file's folder. */
    if (instance->run_report && !records->failed)
        (void)file_append(instance->run_report, records->text, records->length);
    buffer_free(records);
}

void report_write(const struct instance *instance, struct buffer *record) {
    record_number(record, "pid", self_id());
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

void try_or_warn(const struct device *device, const char *failure,
                 void (*step)(struct job *job, void *context), void *context) {
    struct job job;
    job_init(&job, NULL);
    if (!job_try(&job, step, context))
        log_warn(&device->instance->settings.log, "%s: %s", failure, job.reason);
    job_finish(&job);
}
