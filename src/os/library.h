/* Shared libraries, loaded while the program runs. They stay loaded. Not for the layer. */
#pragma once

struct library;
typedef void (*library_function)(void);

/* Takes a path, or a name to search for. Returns NULL on failure, and then `*reason` says why. */
struct library *library_load(const char *name, const char **reason);

/* NULL if the library has no such function. */
library_function library_find(struct library *library, const char *name);
