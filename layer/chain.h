/* Vulkan's pNext chains, and its lists of extension names. */
#pragma once

#include "api.h"

#include <stdbool.h>

/* The first struct of this type from `chain` on, or NULL. Like strchr, it leaves constness to the caller. */
void *chain_find(const void *chain, VkStructureType type);

bool names_contain(const char *const *names, uint32_t count, const char *name);
