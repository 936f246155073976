/* Turns a recording's timestamps into results: for each program, each render pass and the submitted whole. */
#pragma once

#include "timing/recording.h"

/*
 * Each settles the unread results, and needs the timing's lock held. To read, the work must be done, and the
 * secondaries that ran with the recording are read too.
 */
void recording_read(struct timing *timing, struct recording *recording);
void recording_abandon(struct timing *timing, struct recording *recording, enum untimed_reason reason);
