/* Environment variables, in UTF-8. */
#pragma once

#include "os/strings.h"

/* False in a program with more rights than whoever started it, who must then not choose its files. */
bool environment_is_trusted(void);

/* The value, until the variable changes; NULL if it is not set, or the environment is not trusted. */
const char *environment_get(const char *name);

/* Whether the variable is set, trusted or not. */
bool environment_has(const char *name);

/* The names that start with `prefix`. Returns 0, or ENOMEM and an empty list. */
int environment_names(const char *prefix, struct string_list *names);
