/* The commands that take a VkShaderModuleCreateInfo. */
#include "hooks.h"
#include "records.h"

static VkShaderModuleCreateInfo with_code(const VkShaderModuleCreateInfo *info,
                                          const struct rewrite *rewrite) {
    VkShaderModuleCreateInfo copy = *info;
    copy.pCode = rewrite->code;
    copy.codeSize = rewrite->size;
    return copy;
}

VkResult module_create(struct device *device, const VkShaderModuleCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    VkDevice handle = device->handle;
    if (!info->pCode)
        return device->next.CreateShaderModule(handle, info, allocator, module);
    struct shader shader;
    shader_open(&shader, device, info->pCode, info->codeSize);
    struct rewrite rewrite = shader_rewrite(&shader, device, NULL);
    dump_rewrite(device, &rewrite);

    VkShaderModuleCreateInfo rewritten = with_code(info, &rewrite);
    VkResult result = device->next.CreateShaderModule(handle, &rewritten, allocator, module);
    bool changed = !rewrite_is_original(&rewrite);
    bool rejected = changed && result != VK_SUCCESS;
    if (rejected)
        result = device->next.CreateShaderModule(handle, info, allocator, module);
    if (rejected && result == VK_SUCCESS)
        report_rejection(device, &shader, &rewrite);
    else
        report_rewrite(device, &rewrite);
    rewrite_release(&rewrite);

    if (changed && !rejected)
        module_table_add(&device->modules, *module, &shader);
    else
        shader_close(&shader);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkShaderModule *module) {
    return module_create(device_of(handle), info, allocator, module);
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                                    const VkAllocationCallbacks *allocator) {
    struct device *device = device_of(handle);
    module_table_remove(&device->modules, module);
    device->next.DestroyShaderModule(handle, module, allocator);
}

/* The answer must be the identifier of the module that this create info would give. */
VKAPI_ATTR void VKAPI_CALL hook_GetShaderModuleCreateInfoIdentifierEXT(
    VkDevice handle, const VkShaderModuleCreateInfo *info, VkShaderModuleIdentifierEXT *identifier) {
    const struct device *device = device_of(handle);
    struct shader shader;
    shader_open(&shader, device, info->pCode, info->codeSize);
    struct rewrite rewrite = shader_rewrite(&shader, device, NULL);
    VkShaderModuleCreateInfo rewritten = with_code(info, &rewrite);
    device->next.GetShaderModuleCreateInfoIdentifierEXT(handle, &rewritten, identifier);
    rewrite_release(&rewrite);
    shader_close(&shader);
}
