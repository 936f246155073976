#include "core/support/chain.h"

#include <stdlib.h>
#include <string.h>

/* Picks this system's column of the table. */
struct aligned_number {
    char before;
    uint64_t number;
};
#define SIZE_HERE(wide, narrow, packed)                                                                      \
    (sizeof(void *) == sizeof(uint64_t)                      ? (wide)                                        \
     : sizeof(struct aligned_number) == 2 * sizeof(uint64_t) ? (narrow)                                      \
                                                             : (packed))

static const struct known_struct {
    uint32_t type, size;
} known_structs[] = {
#define STRUCT(name, type, ...) {type, SIZE_HERE(__VA_ARGS__)},
#include "core/support/struct_sizes.def"
};

VkLayerDeviceCreateInfo *chain_find_loader_info(const VkDeviceCreateInfo *info, VkLayerFunction function) {
    VkLayerDeviceCreateInfo *link = chain_find(info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link && link->function != function)
        link = chain_find(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    return link;
}

static int compare_types(const void *left, const void *right) {
    const struct known_struct *a = left, *b = right;
    return (a->type > b->type) - (a->type < b->type);
}

size_t struct_size_of(VkStructureType type) {
    if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
        return sizeof(VkLayerDeviceCreateInfo);
    const struct known_struct *known = bsearch(&(struct known_struct){.type = type}, known_structs,
                                               COUNT_OF(known_structs), sizeof *known, compare_types);
    return known ? known->size : 0;
}

size_t chain_struct_size(struct job *job, VkStructureType type) {
    size_t size = struct_size_of(type);
    if (!size)
        job_fail(job, VKHONE_UNSUPPORTED, "the application's chain has a struct of unknown type %u",
                 (unsigned)type);
    return size;
}

void *chain_make_writable(struct job *job, void *head, VkStructureType type) {
    for (void *link = (char *)head + offsetof(VkBaseOutStructure, pNext);;) {
        VkBaseOutStructure *next = NULL;
        memcpy(&next, link, sizeof next);
        next = job_copy(job, next, 1, chain_struct_size(job, next->sType));
        memcpy(link, &next, sizeof next);
        if (next->sType == type)
            return next;
        link = &next->pNext;
    }
}

bool names_contain(const char *const *names, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(names[i], name) == 0)
            return true;
    }
    return false;
}
