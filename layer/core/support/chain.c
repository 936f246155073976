#include "core/support/chain.h"

#include <string.h>

static const struct known_struct {
    VkStructureType type;
    size_t size;
} known_structs[] = {
    {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
    {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, sizeof(VkPipelineCreateFlags2CreateInfoKHR)},
#include "chained_structs.inc"
};

VkLayerDeviceCreateInfo *chain_find_loader_info(const VkDeviceCreateInfo *info, VkLayerFunction function) {
    VkLayerDeviceCreateInfo *link = chain_find(info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link && link->function != function)
        link = chain_find(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    return link;
}

size_t chain_struct_size(struct job *job, VkStructureType type) {
    for (size_t i = 0; i < COUNT_OF(known_structs); i++) {
        if (known_structs[i].type == type)
            return known_structs[i].size;
    }
    job_fail(job, VKHONE_UNSUPPORTED, "the application's chain has a struct of unknown type %u",
             (unsigned)type);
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
