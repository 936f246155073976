/* The commands that take a pipeline's create info. */
#pragma once

#include "core/pipeline_call.h"
#include "rewrite/rewrite.h"

/*
 * Creates the pipelines with rewritten shaders; those that the driver rejects get the originals. The stages
 * name the application's modules, whatever the configuration.
 */
VkResult pipelines_create(const struct configuration *configuration, struct pipeline_call call);
