/*
 * Module identifiers, by which an application asks for a pipeline that the driver has compiled before.
 *
 * An identifier stands for a module, but the layer may give each use of a module code of its own. For such
 * a module the application gets an *alias*, which no driver knows. The cache remembers, for each alias and
 * use, the driver's identifier of the code that was sent, and that takes the alias's place in later requests.
 * If the cache has forgotten, the driver finds nothing, and the application brings the code again.
 */
#pragma once

#include "base/job.h"
#include "core/device_request.h"
#include "rewrite/shader.h"

void identifiers_prepare(struct rewriter *rewriter, const struct device_request *request);

bool shader_has_alias(const struct shader *shader);

/* Once a pipeline exists: `sent` is the driver's stage for this use of a shader that has an alias. */
void identifier_remember(const struct rewriter *rewriter, struct hash shader, const struct shader_use *use,
                         const VkPipelineShaderStageCreateInfo *sent);

/* Puts the right identifier for the driver into a copy of a stage. Returns whether that changed it. */
bool identifier_translate(const struct rewriter *rewriter, struct job *job,
                          VkPipelineShaderStageCreateInfo *stage);
