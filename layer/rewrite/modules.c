#include "rewrite/modules.h"

#include "rewrite/identifiers.h"
#include "rewrite/shader_records.h"
#include "rules/outline.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Why a module's pipelines may need its original code. */
enum code_need {
    CODE_NOT_NEEDED,
    CODE_AS_SPARE,   /* to stand in for a rewrite that the driver rejects */
    CODE_TO_REWRITE, /* to get code of their own */
};

/* Takes the shader over. */
static void build_init(struct module_build *build, VkShaderModule handle, struct shader *shader,
                       enum code_need need) {
    *build = (struct module_build){
        .configuration = shader->configuration, .handle = handle, .needs_original = need != CODE_NOT_NEEDED};
    if (build->needs_original)
        originals_keep(&build->configuration->rewriter->originals, &build->original, shader,
                       need == CODE_AS_SPARE);
    else
        shader_close(shader);
}

static void module_free(void *value) {
    struct module *module = value;
    if (!module)
        return;
    for (struct module_build *build; (build = module->builds);) {
        module->builds = build->next;
        originals_drop(&build->configuration->rewriter->originals, &build->original);
        if (build != &module->first_build)
            free(build);
    }
    free(module->name);
    free(module->source);
    free(module);
}

/* Takes the shader over. Without memory, the module is not remembered. */
static void remember(struct rewriter *rewriter, VkShaderModule handle, struct shader *shader,
                     enum code_need need) {
    struct module *module = calloc(1, sizeof *module);
    if (!module) {
        shader_close(shader);
        return;
    }
    module->hash = shader->hash;
    module->source = rewriter->keeps_all_modules ? shader_source_name(shader->code, shader->size) : NULL;
    module->has_alias = shader_has_alias(shader);
    module->ignores_subgroups =
        rewriter->keeps_all_modules && shader_ignores_subgroups(shader->code, shader->size);
    module->dumps_uses = dump_wants_uses(rewriter->device, shader);
    build_init(&module->first_build, handle, shader, need);
    module->builds = &module->first_build;
    if (!handle_map_add(&rewriter->modules, (uint64_t)handle, module))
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

const struct shader *module_borrow_original(const struct module_build *build) {
    return originals_borrow(&build->configuration->rewriter->originals, &build->original);
}

void modules_finish(struct rewriter *rewriter) {
    handle_map_finish(&rewriter->modules, module_free);
}

VkShaderModuleCreateInfo module_info_with(const VkShaderModuleCreateInfo *info,
                                          const struct rewrite *rewrite) {
    VkShaderModuleCreateInfo copy = *info;
    copy.pCode = rewrite->code;
    copy.codeSize = rewrite->size;
    return copy;
}

/* Offers the driver the rewritten code, and then the original. Pipelines may need the original's code. */
static VkResult create_below(const struct shader *shader, const VkShaderModuleCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkShaderModule *handle,
                             enum code_need *need) {
    const struct rewriter *rewriter = shader->configuration->rewriter;
    const struct device *device = rewriter->device;
    struct rewrite rewrite = shader_rewrite(shader, NULL);
    dump_rewrite(device, &rewrite);

    VkShaderModuleCreateInfo rewritten = module_info_with(info, &rewrite);
    VkResult result = rewriter->next.CreateShaderModule(device->handle, &rewritten, allocator, handle);
    bool changed = !rewrite_is_original(&rewrite);
    bool rejected = changed && (result != VK_SUCCESS || !*handle);
    if (rejected)
        result = rewriter->next.CreateShaderModule(device->handle, info, allocator, handle);
    if (rejected && result == VK_SUCCESS)
        report_rejection(device, shader, &rewrite);
    else
        report_rewrite(device, &rewrite);
    bool is_understood = changed || rewrite_ran_passes(&rewrite);
    rewrite_release(&rewrite);
    if (rejected)
        *need = CODE_NOT_NEEDED;
    else if ((is_understood && shader_depends_on_use(shader)) || shader_awaits_use(shader) ||
             rewriter->filter)
        *need = CODE_TO_REWRITE;
    else
        *need = changed ? CODE_AS_SPARE : CODE_NOT_NEEDED;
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
    enum code_need need = CODE_NOT_NEEDED;
    struct module_build *build = malloc(sizeof *build);
    if (!build || create_below(&shader, info, allocator, &built, &need) != VK_SUCCESS) {
        shader_close(&shader);
        free(build);
        return;
    }
    build_init(build, built, &shader, need);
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
    rewriter_tidy_cache(rewriter);
    struct shader shader;
    shader_open(&shader, &rewriter->configuration, info->pCode, info->codeSize);
    enum code_need need = CODE_NOT_NEEDED;
    VkResult result = create_below(&shader, info, allocator, handle, &need);
    if (result == VK_SUCCESS && (need != CODE_NOT_NEEDED || rewriter->keeps_all_modules ||
                                 shader_has_alias(&shader) || dump_wants_uses(rewriter->device, &shader)))
        remember(rewriter, *handle, &shader, need);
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
