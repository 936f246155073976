#include "rewrite/shader_objects.h"

#include "core/salt.h"
#include "rewrite/plan/adjustments.h"
#include "rewrite/shader_records.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert(sizeof(struct hash) % 16 == 0, "the driver's part of a binary must stay aligned");

struct object {
    struct shader shader;
    struct rewrite rewrite; /* zero for a binary */
    VkShaderCreateInfoEXT given;
    bool reverted;
};

struct object_call {
    const struct configuration *configuration;
    uint32_t count;
    VkShaderCreateInfoEXT *infos; /* the layer's copy */
    struct object *objects;
    const VkAllocationCallbacks *allocator;
    VkShaderEXT *handles;
};

static const struct hash *salt_of(const struct device *device) {
    return &rewriter_of(device->handle)->salt;
}

static size_t prefix_size(const struct device *device) {
    return salt_is_zero(*salt_of(device)) ? 0 : sizeof(struct hash);
}

static bool is_stale_binary(const struct device *device, const VkShaderCreateInfoEXT *info) {
    size_t size = prefix_size(device);
    return info->codeType == VK_SHADER_CODE_TYPE_BINARY_EXT &&
           (info->codeSize < size || memcmp(info->pCode, salt_of(device), size) != 0);
}

/* The first null handle tells which shader failed, so those before it are created, unless they are linked. */
static uint32_t count_usable(const struct device *device, uint32_t count,
                             const VkShaderCreateInfoEXT *infos) {
    bool linked = false;
    for (uint32_t i = 0; i < count; i++) {
        if (is_stale_binary(device, &infos[i]))
            return linked ? 0 : i;
        linked |= infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
    }
    return count;
}

static void rewrite_object(struct job *job, const struct configuration *configuration,
                           VkShaderCreateInfoEXT *info, struct object *object) {
    const struct device *device = configuration->rewriter->device;
    if (info->codeType == VK_SHADER_CODE_TYPE_BINARY_EXT) {
        info->pCode = (const char *)info->pCode + prefix_size(device);
        info->codeSize -= prefix_size(device);
    } else if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        const struct shader_use use = shader_use_of_object(info);
        shader_open(&object->shader, configuration, info->pCode, info->codeSize);
        object->rewrite = shader_rewrite(&object->shader, &use);
        object->given = *info;
        if (rewrite_adjusts_use(&object->rewrite))
            adjust_object(job, &object->rewrite.narrowed->plan, info);
        dump_rewrite(device, &object->rewrite);
        if (dump_wants_uses(device, &object->shader))
            dump_use(device, object->shader.hash, &use);
        report_rewrite(device, &object->rewrite);
        info->pCode = object->rewrite.code;
        info->codeSize = object->rewrite.size;
    }
}

/* Returns whether that changed anything. */
static bool revert(const struct object_call *call, uint32_t index) {
    struct object *object = &call->objects[index];
    const struct rewrite *rewrite = &object->rewrite;
    if (!rewrite->shader || (rewrite_is_original(rewrite) && !rewrite_adjusts_use(rewrite)) ||
        object->reverted)
        return false;
    call->infos[index] = object->given;
    return object->reverted = true;
}

/*
 * The error is that of the first null handle, and the later ones may never have been tried. They are suspect
 * only if the first fails as the application gave it, since linked shaders all fail with any one of them.
 */
static bool revert_failures(const struct object_call *call) {
    uint32_t first = 0;
    while (first < call->count && call->handles[first])
        first++;
    if (first < call->count && revert(call, first))
        return true;
    bool changed = false;
    for (uint32_t i = first; i < call->count; i++)
        changed |= !call->handles[i] && revert(call, i);
    return changed;
}

static VkResult create_objects(const struct object_call *call) {
    const struct rewriter *rewriter = call->configuration->rewriter;
    const struct device *device = rewriter->device;
    struct job job; /* owns the copies of chains */
    job_init(&job, NULL);
    for (uint32_t i = 0; i < call->count; i++)
        rewrite_object(&job, call->configuration, &call->infos[i], &call->objects[i]);

    VkResult result = VK_SUCCESS;
    do {
        for (uint32_t i = 0; i < call->count; i++) {
            if (call->handles[i])
                rewriter->next.DestroyShaderEXT(device->handle, call->handles[i], call->allocator);
            call->handles[i] = VK_NULL_HANDLE;
        }
        result = rewriter->next.CreateShadersEXT(device->handle, call->count, call->infos, call->allocator,
                                                 call->handles);
    } while (result != VK_INCOMPATIBLE_SHADER_BINARY_EXT && revert_failures(call));

    for (uint32_t i = 0; i < call->count; i++) {
        struct object *object = &call->objects[i];
        if (object->reverted && call->handles[i])
            report_rejection(device, &object->shader, &object->rewrite);
        rewrite_release(&object->rewrite);
        shader_close(&object->shader);
    }
    job_finish(&job);
    return result;
}

VkResult shader_objects_create(const struct configuration *configuration, uint32_t count,
                               const VkShaderCreateInfoEXT *infos, const VkAllocationCallbacks *allocator,
                               VkShaderEXT *handles) {
    const struct rewriter *rewriter = configuration->rewriter;
    const struct device *device = rewriter->device;
    for (uint32_t i = 0; i < count; i++)
        handles[i] = VK_NULL_HANDLE;
    struct object_call call = {configuration, count_usable(device, count, infos), NULL, NULL, allocator,
                               handles};
    VkResult result = VK_SUCCESS;
    if (call.count) {
        call.infos = calloc(call.count, sizeof *call.infos);
        call.objects = calloc(call.count, sizeof *call.objects);
        if (call.infos && call.objects) {
            memcpy(call.infos, infos, call.count * sizeof *infos);
            result = create_objects(&call);
        } else {
            /* SPIR-V goes through as it is, and the driver finds a salted binary incompatible. */
            result = rewriter->next.CreateShadersEXT(device->handle, call.count, infos, allocator, handles);
        }
    }
    free(call.infos);
    free(call.objects);
    return result == VK_SUCCESS && call.count < count ? VK_INCOMPATIBLE_SHADER_BINARY_EXT : result;
}

VKAPI_ATTR VkResult VKAPI_CALL rewrite_CreateShadersEXT(VkDevice handle, uint32_t count,
                                                        const VkShaderCreateInfoEXT *infos,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkShaderEXT *handles) {
    rewriter_tidy_cache(rewriter_of(handle));
    return shader_objects_create(&rewriter_of(handle)->configuration, count, infos, allocator, handles);
}

VKAPI_ATTR VkResult VKAPI_CALL rewrite_GetShaderBinaryDataEXT(VkDevice handle, VkShaderEXT shader,
                                                              size_t *size, void *data) {
    const struct rewriter *rewriter = rewriter_of(handle);
    const struct device *device = rewriter->device;
    size_t prefix = prefix_size(device);
    size_t rest = data && *size > prefix ? *size - prefix : 0;
    char *after_prefix = rest ? (char *)data + prefix : data;
    VkResult result = rewriter->next.GetShaderBinaryDataEXT(handle, shader, &rest, after_prefix);
    if (result == VK_SUCCESS && data && *size >= prefix)
        memcpy(data, salt_of(device), prefix);
    *size = rest ? prefix + rest : 0;
    return result;
}
