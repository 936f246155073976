/* Vulkan's pNext chains, and its lists of extension names. */
#pragma once

#include "base/job.h"
#include "core/support/api.h"

#include <stdbool.h>

/* The first struct of this type from `chain` on, or NULL. Like strchr, it leaves constness to the caller. */
static inline void *chain_find(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return (void *)link;
}

/* The struct that the loader has added to the chain for this purpose, or NULL. */
VkLayerDeviceCreateInfo *chain_find_loader_info(const VkDeviceCreateInfo *info, VkLayerFunction function);

/* 0 for a type that struct_sizes.def lacks. */
size_t struct_size_of(VkStructureType type);

/* Fails the job for such a type. */
size_t chain_struct_size(struct job *job, VkStructureType type);

/*
 * An application's chain is const. This copies all of `head`'s chain up to a struct that must be in it,
 * shares the rest, and returns the copy of that struct. Fails the job if an unknown struct is in the way.
 */
void *chain_make_writable(struct job *job, void *head, VkStructureType type);

bool names_contain(const char *const *names, uint32_t count, const char *name);
