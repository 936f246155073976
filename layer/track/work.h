/* Follows a recording: what is bound, and the commands that run it. */
#pragma once

#include "track/command_buffer.h"

/* What a command recorded now would run. */
struct binding command_buffer_binding(struct command_buffer *buffer, enum bind_point point);
