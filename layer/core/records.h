/* What the layer tells of its work: report records and log lines. */
#pragma once

#include "base/job.h"
#include "core/device.h"
#include "host/report.h"

bool is_reporting(const struct instance *instance);

/* Appends to the file that a setting names, and makes its folder if need be. Returns 0 or an errno value. */
int records_append(const struct log *log, const char *path, const struct buffer *records);

/* Appends finished records to the reports, and frees them. */
void report_append(const struct instance *instance, struct buffer *records);

/* Ends the record, appends it to the reports and frees it. */
void report_write(const struct instance *instance, struct buffer *record);

void report_instance(const struct instance *instance);
void report_device(const struct device *device);

/* Runs a step with a job of its own. If it fails, warns with `failure` and the reason, and goes on. */
void try_or_warn(const struct device *device, const char *failure,
                 void (*step)(struct job *job, void *context), void *context);
