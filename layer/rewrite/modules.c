#include "rewrite/modules.h"

#include "rewrite/shader_records.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A build, with room for its shader and the original code. */
struct rewritten_build {
    struct module_build build;
    struct shader shader;
    uint32_t code[];
};

static void build_free(struct module_build *build) {
    if (build && build->shader)
        shader_close(&((struct rewritten_build *)build)->shader);
    free(build);
}

/* Takes the shader over, with a copy of its code if that is needed. Returns NULL without memory. */
static struct module_build *build_create(VkShaderModule handle, struct shader *shader, bool needs_code) {
    struct module_build *build =
        malloc(needs_code ? sizeof(struct rewritten_build) + shader->size : sizeof *build);
    if (build)
        *build = (struct module_build){.configuration = shader->configuration, .handle = handle};
    if (!build || !needs_code) {
        shader_close(shader);
        return build;
    }
    struct rewritten_build *kept = (struct rewritten_build *)build;
    kept->shader = *shader;
    kept->shader.code = memcpy(kept->code, shader->code, shader->size);
    kept->shader.opening_nanoseconds = 0; /* the module's own record has accounted for them */
    build->shader = &kept->shader;
    return build;
}

static void module_free(void *value) {
    struct module *module = value;
    if (!module)
        return;
    for (struct module_build *build; (build = module->builds); build_free(build))
        module->builds = build->next;
    free(module->name);
    free(module);
}

/* Takes the shader over. Without memory, the module is not remembered. */
static void remember(struct rewriter *rewriter, VkShaderModule handle, struct shader *shader,
                     bool needs_code) {
    struct module *module = calloc(1, sizeof *module);
    if (!module) {
        shader_close(shader);
        return;
    }
    module->hash = shader->hash;
    module->dumps_uses = dump_wants_uses(rewriter->device, shader);
    module->builds = build_create(handle, shader, needs_code);
    if (!module->builds || !handle_map_add(&rewriter->modules, (uint64_t)handle, module))
        module_free(module);
}

struct module *module_find(struct rewriter *rewriter, VkShaderModule handle) {
    return handle_map_find(&rewriter->modules, (uint64_t)handle);
}

const struct module_build *module_find_build(const struct configuration *configuration,
                                             VkShaderModule handle) {
    const struct module *module = module_find(configuration->rewriter, handle);
    const struct module_build *build = module ? module->builds : NULL;
    while (build && build->configuration != configuration)
        build = build->next;
    return build;
}

void modules_finish(struct rewriter *rewriter) {
    handle_map_finish(&rewriter->modules, module_free);
}

static VkShaderModuleCreateInfo with_code(const VkShaderModuleCreateInfo *info,
                                          const struct rewrite *rewrite) {
    VkShaderModuleCreateInfo copy = *info;
    copy.pCode = rewrite->code;
    copy.codeSize = rewrite->size;
    return copy;
}

/* Offers the driver the rewritten code, and then the original. Pipelines may need the original's code. */
static VkResult create_below(const struct shader *shader, const VkShaderModuleCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkShaderModule *handle,
                             bool *needs_code) {
    const struct rewriter *rewriter = shader->configuration->rewriter;
    const struct device *device = rewriter->device;
    struct rewrite rewrite = shader_rewrite(shader, NULL);
    dump_rewrite(device, &rewrite);

    VkShaderModuleCreateInfo rewritten = with_code(info, &rewrite);
    VkResult result = rewriter->next.CreateShaderModule(device->handle, &rewritten, allocator, handle);
    bool changed = !rewrite_is_original(&rewrite);
    bool rejected = changed && result != VK_SUCCESS;
    if (rejected)
        result = rewriter->next.CreateShaderModule(device->handle, info, allocator, handle);
    if (rejected && result == VK_SUCCESS)
        report_rejection(device, shader, &rewrite);
    else
        report_rewrite(device, &rewrite);
    rewrite_release(&rewrite);
    *needs_code = (changed || shader_awaits_values(shader) || rewriter->filter) && !rejected;
    return result;
}

void module_add_build(const struct configuration *configuration, VkShaderModule handle,
                      const VkShaderModuleCreateInfo *info, const VkAllocationCallbacks *allocator) {
    struct rewriter *rewriter = configuration->rewriter;
    struct module *module = module_find(rewriter, handle);
    if (!module || module_find_build(configuration, handle))
        return;
    struct shader shader;
    shader_open(&shader, configuration, info->pCode, info->codeSize);
    VkShaderModule built = VK_NULL_HANDLE;
    bool needs_code = false;
    if (create_below(&shader, info, allocator, &built, &needs_code) != VK_SUCCESS) {
        shader_close(&shader);
        return;
    }
    struct module_build *build = build_create(built, &shader, needs_code);
    if (!build) {
        rewriter->next.DestroyShaderModule(rewriter->device->handle, built, allocator);
        return;
    }
    /* A driver may give equal modules one handle, so other threads may be using this record already. */
    while (!atomic_compare_exchange_weak(&module->builds, &build->next, build))
        continue;
}

VKAPI_ATTR VkResult VKAPI_CALL rewrite_CreateShaderModule(VkDevice device,
                                                          const VkShaderModuleCreateInfo *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkShaderModule *handle) {
    struct rewriter *rewriter = rewriter_of(device);
    if (!info->pCode)
        return rewriter->next.CreateShaderModule(device, info, allocator, handle);
    struct shader shader;
    shader_open(&shader, &rewriter->configuration, info->pCode, info->codeSize);
    bool needs_code = false;
    VkResult result = create_below(&shader, info, allocator, handle, &needs_code);
    if (result == VK_SUCCESS &&
        (needs_code || rewriter->keeps_all_modules || dump_wants_uses(rewriter->device, &shader)))
        remember(rewriter, *handle, &shader, needs_code);
    else
        shader_close(&shader);
    return result;
}

VKAPI_ATTR void VKAPI_CALL rewrite_DestroyShaderModule(VkDevice device, VkShaderModule handle,
                                                       const VkAllocationCallbacks *allocator) {
    struct rewriter *rewriter = rewriter_of(device);
    struct module *module = handle_map_remove(&rewriter->modules, (uint64_t)handle);
    for (const struct module_build *build = module ? module->builds : NULL; build; build = build->next)
        if (build->configuration != &rewriter->configuration)
            rewriter->next.DestroyShaderModule(device, build->handle, allocator);
    module_free(module);
    rewriter->next.DestroyShaderModule(device, handle, allocator);
}

/* The answer must be the identifier of the module that this create info would give. */
VKAPI_ATTR void VKAPI_CALL rewrite_GetShaderModuleCreateInfoIdentifierEXT(
    VkDevice handle, const VkShaderModuleCreateInfo *info, VkShaderModuleIdentifierEXT *identifier) {
    const struct rewriter *rewriter = rewriter_of(handle);
    struct shader shader;
    shader_open(&shader, &rewriter->configuration, info->pCode, info->codeSize);
    struct rewrite rewrite = shader_rewrite(&shader, NULL);
    VkShaderModuleCreateInfo rewritten = with_code(info, &rewrite);
    rewriter->next.GetShaderModuleCreateInfoIdentifierEXT(handle, &rewritten, identifier);
    rewrite_release(&rewrite);
    shader_close(&shader);
}
