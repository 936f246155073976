/* What the parts of the pretending driver share. */
#pragma once

#include "core/support/api.h"

/* Lavapipe's own command. */
PFN_vkVoidFunction real_command(const char *name);
#define REAL(name) ((PFN_vk##name)real_command("vk" #name))

/* Goes in a function that looks up the command called `name`. */
#define OFFER(command)                                                                                       \
    if (strcmp(name, "vk" #command) == 0)                                                                    \
        return (PFN_vkVoidFunction)(PFN_vk##command) {                                                       \
            command                                                                                          \
        }

/* The command of working_clock.c with that name, or NULL. */
PFN_vkVoidFunction working_clock_command(const char *name);
