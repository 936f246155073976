#include "rewrite/modules.h"

#include "core/hooks.h"
#include "core/records.h"

#include <stdlib.h>
#include <string.h>

struct module {
    struct shader shader;
    uint32_t code[];
};

static void module_free(void *value) {
    struct module *module = value;
    if (module)
        shader_close(&module->shader);
    free(module);
}

/* Takes the shader over, and copies its code. Without memory, the module is not remembered. */
static void remember(struct device *device, VkShaderModule handle, struct shader *shader) {
    struct module *module = malloc(sizeof *module + shader->size);
    if (!module) {
        shader_close(shader);
        return;
    }
    module->shader = *shader;
    module->shader.code = memcpy(module->code, shader->code, shader->size);
    module->shader.opening_nanoseconds = 0; /* the module's own record has accounted for them */
    if (!handle_map_add(&device->modules, (uint64_t)handle, module))
        module_free(module);
}

const struct shader *module_shader(struct device *device, VkShaderModule module) {
    const struct module *kept = handle_map_find(&device->modules, (uint64_t)module);
    return kept ? &kept->shader : NULL;
}

void modules_finish(struct device *device) {
    handle_map_finish(&device->modules, module_free);
}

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
        remember(device, *module, &shader);
    else
        shader_close(&shader);
    return result;
}

void module_destroy(struct device *device, VkShaderModule module, const VkAllocationCallbacks *allocator) {
    module_free(handle_map_remove(&device->modules, (uint64_t)module));
    device->next.DestroyShaderModule(device->handle, module, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkShaderModule *module) {
    return module_create(device_of(handle), info, allocator, module);
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                                    const VkAllocationCallbacks *allocator) {
    module_destroy(device_of(handle), module, allocator);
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
