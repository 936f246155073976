/* What a configuration needs of a device. */
#pragma once

#include "core/device_request.h"
#include "rewrite/rewrite.h"

/* Turns on the device features for each workaround that some shader may get, and notes the missing ones. */
void configuration_enable_features(struct configuration *configuration, struct device_request *request);
