/*
 * A worker is this program again, under the layer, and compiles a batch of shaders. The batch is a JSON
 * object:
 *
 *     {"device": NAME, "application": NAME, "engine": NAME,
 *      "shaders": [{"file": PATH, "entry_point": NAME, "stage": BIT, "specialization":
 * [...]}]}
 *
 * It appends these records to the layer's report, where they stand in order among the layer's own:
 *
 *     "compiler"   once: the device, or an "error"
 *     "compiling"  before a shader's own module is made
 *     "compiled"   for each shader: "nanoseconds" and "statistics", or an "error"
 */
#pragma once

#include "base/job.h"

/* Names the batch's file, and so makes `vkhone stats` a worker. */
#define STATS_BATCH_VARIABLE "VKHONE_STATS_BATCH"

void worker_run(struct job *job, const char *batch_path);
