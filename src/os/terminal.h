/* Where the standard streams lead. Not for the layer. */
#pragma once

#include "os/file.h"

/*
 * For the start of main. Makes the standard streams carry bytes as they are, shown as UTF-8, and returns the
 * program's arguments in UTF-8.
 */
char **terminal_start(char **arguments);

/* Whether a person sees the stream, on a terminal that takes escape sequences. */
bool terminal_is(enum standard_stream stream);

/* Whether a line of standard input has begun to arrive, or its end has. */
bool terminal_has_input(void);

/* From now on, printing to a stream that nobody reads fails, where it would have ended the program. */
void terminal_survive_closed_pipes(void);
