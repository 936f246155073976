/* The replacements and substitutes of a program that is about to run. See rules/modules/module_file.h. */
#pragma once

#include "base/job.h"
#include "host/settings.h"

/*
 * Compiles the sources in the settings' folders and rules into `folder`. Returns false, after saying why, if
 * a shader in a folder would lack its replacement. A faulty rule is the layer's to drop.
 */
bool sources_compile(struct job *job, const struct settings *settings, const char *folder);
