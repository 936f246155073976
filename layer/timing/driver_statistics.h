/* Asks VK_KHR_pipeline_executable_properties for the driver's own figures, such as registers and spills. */
#pragma once

#include "core/device_request.h"
#include "core/pipeline_call.h"
#include "timing/timing.h"

/* Returns whether the device will have the extension. */
bool driver_statistics_enable(struct device_request *request);

/* Passes the call down, with the flag that captures the figures. `state` is the struct timing. */
VkResult driver_statistics_create_pipelines(void *state, struct pipeline_call call);

/* Writes them for a pipeline that has captured them. */
void driver_statistics_write(struct timing *timing, const struct program *program, enum variant variant,
                             VkPipeline pipeline);
