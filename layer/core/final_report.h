/*
 * Reports what is known only at the end: how each rule fared on a device, and what features and the cache
 * hold back. That is as the device is destroyed, or, since many programs never destroy theirs, as the process
 * ends.
 */
#pragma once

#include "core/device.h"

void final_report_expect(struct device *device);
void final_report_write(struct device *device);
