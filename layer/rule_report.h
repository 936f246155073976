/*
 * Reports how each rule fared on a device, when that is known: as the device is destroyed, or, since many
 * programs never destroy theirs, as the process ends.
 */
#pragma once

#include "device.h"

void rule_report_expect(struct device *device);
void rule_report_write(struct device *device);
