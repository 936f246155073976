/* The system's and the user's folders, as the XDG base directory specification and the Vulkan loader have
 * them. */
#pragma once

#include "host/job_text.h"

#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"

/* `name` inside each folder, from the system's data to the user's configuration. They need not exist. */
string_vector standard_paths(struct job *job, const char *name);
