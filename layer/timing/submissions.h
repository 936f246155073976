/*
 * Follows submissions, and reads their timestamps once they are done. It never waits for the GPU.
 *
 * A query keeps its old result until its reset has run, so only a fence tells when to read. The work is
 * submitted with a fence of ours, and the application's follows in an empty submission. An application
 * that has waited for its fence thus finds the results already written, whatever it does next.
 */
#pragma once

#include "timing/timing.h"

/* Reads what is left, when the device is destroyed. */
void submissions_finish(struct timing *timing);
