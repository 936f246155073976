/* What the layer tells of its work: report records, log lines and dumps. */
#pragma once

#include "core/device.h"
#include "rewrite/shader.h"

bool is_reporting(const struct instance *instance);

/* Appends to the file that a setting names, and makes its folder if need be. Returns 0 or an errno value. */
int records_append(const char *path, const struct buffer *records);

/* Appends finished records to the reports, and frees them. */
void report_append(const struct instance *instance, struct buffer *records);

/* Ends the record, appends it to the reports and frees it. */
void report_write(const struct instance *instance, struct buffer *record);

void report_instance(const struct instance *instance);
void report_device(const struct device *device);
void report_rewrite(const struct device *device, const struct rewrite *rewrite);

/* Says that the driver got the original after all. The dump keeps what it rejected. */
void report_rejection(const struct device *device, const struct shader *shader,
                      const struct rewrite *rewrite);

/* Call before the driver sees the code, which may crash it. */
void dump_rewrite(const struct device *device, const struct rewrite *rewrite);
