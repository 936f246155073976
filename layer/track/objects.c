/* Follows shader modules, shader objects and debug names, and builds the twins of the first two. */
#include "track/objects.h"

#include "core/hooks.h"
#include "host/clock.h"
#include "host/job_text.h"
#include "rewrite/modules.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool object_add(struct handle_map *map, uint64_t handle, struct object object) {
    struct object *kept = malloc(sizeof *kept);
    if (!kept)
        return false;
    *kept = object;
    if (handle_map_add(map, handle, kept))
        return true;
    free(kept);
    return false;
}

void object_free(void *object) {
    if (object)
        free(((struct object *)object)->name);
    free(object);
}

uint64_t object_remove(struct handle_map *map, uint64_t handle) {
    struct object *object = handle_map_remove(map, handle);
    uint64_t twin = object ? object->twin : 0;
    object_free(object);
    return twin;
}

const char *object_name(struct job *job, struct timing *timing, const struct object *object) {
    pthread_mutex_lock(&timing->lock);
    char *name = object->name ? strdup(object->name) : NULL;
    pthread_mutex_unlock(&timing->lock);
    return name ? job_adopt_string(job, name) : NULL;
}

struct program_stage stage_describe(struct job *job, VkShaderStageFlagBits stage, struct hash shader,
                                    const char *entry_point, const VkSpecializationInfo *values) {
    struct buffer text = {0};
    for (uint32_t i = 0; values && i < values->mapEntryCount; i++) {
        vkhone_spec_value value;
        (void)specialization_read(values, i, &value);
        buffer_printf(&text, "%" PRIu32 "=%" PRIu64 " ", value.id, value.bits);
    }
    const char *listed = text.length || text.failed ? job_adopt_string(job, buffer_take(&text)) : "";
    struct hash use = hash_extend_string(hash_bytes(listed, strlen(listed)), entry_point ? entry_point : "");
    return (struct program_stage){.stage = stage, .shader = shader, .use = use, .values = listed};
}

/* ---- Modules ---- */

static void destroy_twin_module(const struct timing *timing, uint64_t twin,
                                const VkAllocationCallbacks *allocator) {
    if (twin)
        module_destroy(timing->twin_device, (VkShaderModule)twin, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL timed_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkShaderModule *module) {
    struct timing *timing = timing_of(device);
    VkResult result = timing->next.CreateShaderModule(device, info, allocator, module);
    if (result != VK_SUCCESS || !info->pCode)
        return result;
    struct object object = {.shader = hash_bytes(info->pCode, info->codeSize)};
    VkShaderModule twin = VK_NULL_HANDLE;
    if (timing->twin_device && module_create(timing->twin_device, info, allocator, &twin) == VK_SUCCESS)
        object.twin = (uint64_t)twin;
    if (!object_add(&timing->modules, (uint64_t)*module, object))
        destroy_twin_module(timing, object.twin, allocator);
    return result;
}

VKAPI_ATTR void VKAPI_CALL timed_DestroyShaderModule(VkDevice device, VkShaderModule module,
                                                     const VkAllocationCallbacks *allocator) {
    struct timing *timing = timing_of(device);
    destroy_twin_module(timing, object_remove(&timing->modules, (uint64_t)module), allocator);
    timing->next.DestroyShaderModule(device, module, allocator);
}

/* ---- Shader objects ---- */

struct created_shaders {
    struct timing *timing;
    uint32_t count;
    const VkShaderCreateInfoEXT *infos;
    const VkAllocationCallbacks *allocator;
    const VkShaderEXT *handles;
    uint64_t nanoseconds;
};

static void destroy_twin_shader(const struct timing *timing, uint64_t twin,
                                const VkAllocationCallbacks *allocator) {
    if (twin)
        timing->next.DestroyShaderEXT(timing->device->handle, (VkShaderEXT)twin, allocator);
}

/* Linked shaders must be bound together, so either all get a twin or none does. */
static void create_twin_shaders(const struct created_shaders *created, VkShaderEXT *twins) {
    for (uint32_t i = 0; i < created->count; i++)
        if (created->infos[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT || !created->handles[i])
            return;
    if (shader_objects_create(created->timing->twin_device, created->count, created->infos,
                              created->allocator, twins) == VK_SUCCESS)
        return;
    for (uint32_t i = 0; i < created->count; i++) {
        destroy_twin_shader(created->timing, (uint64_t)twins[i], created->allocator);
        twins[i] = VK_NULL_HANDLE;
    }
}

static void follow_shaders(struct job *job, void *context) {
    const struct created_shaders *created = context;
    struct timing *timing = created->timing;
    VkShaderEXT *twins = JOB_NEW(job, VkShaderEXT, created->count);
    struct program **programs = JOB_NEW(job, struct program *, created->count);
    for (uint32_t i = 0; i < created->count; i++) {
        const VkShaderCreateInfoEXT *info = &created->infos[i];
        if (!created->handles[i] || info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
            continue;
        struct program_stage stage = stage_describe(job, info->stage, hash_bytes(info->pCode, info->codeSize),
                                                    info->pName, info->pSpecializationInfo);
        programs[i] = program_intern(timing, &stage, 1);
    }

    uint64_t start = clock_nanoseconds();
    if (timing->twin_device)
        create_twin_shaders(created, twins);
    uint64_t twin_nanoseconds = clock_nanoseconds() - start;
    for (uint32_t i = 0; i < created->count; i++) {
        const struct object object = {.twin = (uint64_t)twins[i],
                                      .program = programs[i],
                                      .creation_nanoseconds = {created->nanoseconds / created->count,
                                                               twin_nanoseconds / created->count}};
        if (created->handles[i] &&
            !object_add(&timing->shader_objects, (uint64_t)created->handles[i], object))
            destroy_twin_shader(timing, object.twin, created->allocator);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL timed_CreateShadersEXT(VkDevice device, uint32_t count,
                                                      const VkShaderCreateInfoEXT *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkShaderEXT *handles) {
    struct timing *timing = timing_of(device);
    uint64_t start = clock_nanoseconds();
    VkResult result = timing->next.CreateShadersEXT(device, count, infos, allocator, handles);
    struct created_shaders created = {timing, count, infos, allocator, handles, clock_nanoseconds() - start};
    timing_try(timing, follow_shaders, &created);
    return result;
}

VKAPI_ATTR void VKAPI_CALL timed_DestroyShaderEXT(VkDevice device, VkShaderEXT shader,
                                                  const VkAllocationCallbacks *allocator) {
    struct timing *timing = timing_of(device);
    destroy_twin_shader(timing, object_remove(&timing->shader_objects, (uint64_t)shader), allocator);
    timing->next.DestroyShaderEXT(device, shader, allocator);
}

struct shader_set {
    struct timing *timing;
    const struct object *members[SHADER_OBJECT_STAGES];
    uint32_t count;
    bool has_twins;
    struct program *program;
};

static void announce_set(struct job *job, void *context) {
    const struct shader_set *set = context;
    struct program_stage stages[SHADER_OBJECT_STAGES];
    uint64_t nanoseconds[VARIANT_COUNT] = {0};
    for (uint32_t i = 0; i < set->count; i++) {
        stages[i] = set->members[i]->program->stages[0];
        stages[i].name = object_name(job, set->timing, set->members[i]);
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
            nanoseconds[variant] += set->members[i]->creation_nanoseconds[variant];
    }
    program_sort_stages(stages, set->count);
    program_announce(set->timing, set->program, stages, VARIANT_MAIN, nanoseconds[VARIANT_MAIN]);
    if (set->has_twins)
        program_announce(set->timing, set->program, stages, VARIANT_TWIN, nanoseconds[VARIANT_TWIN]);
}

struct program *shader_objects_program(struct timing *timing, const VkShaderEXT *shaders, uint32_t count,
                                       bool *has_twins) {
    struct shader_set set = {.timing = timing, .count = count};
    struct program_stage stages[SHADER_OBJECT_STAGES];
    for (uint32_t i = 0; i < count; i++) {
        set.members[i] = handle_map_find(&timing->shader_objects, (uint64_t)shaders[i]);
        if (!set.members[i] || !set.members[i]->program)
            return NULL;
        stages[i] = set.members[i]->program->stages[0];
        set.has_twins |= set.members[i]->twin != 0;
    }
    *has_twins = set.has_twins;
    set.program = count ? program_intern(timing, stages, count) : NULL;
    if (set.program && !atomic_exchange(&set.program->was_bound_as_set, true))
        timing_try(timing, announce_set, &set);
    return set.program;
}

/* ---- Names ---- */

static void name_pipeline(struct timing *timing, uint64_t handle, const char *name) {
    const struct object *object = handle_map_find(&timing->pipelines, handle);
    if (!object || !object->program || !name)
        return;
    struct buffer record = program_begin_record("name", object->program, VARIANT_MAIN);
    record_string(&record, "name", name);
    results_write_record(timing, &record);
}

static void name_shader(struct timing *timing, struct handle_map *map, uint64_t handle, const char *name) {
    struct object *object = handle_map_find(map, handle);
    if (!object)
        return;
    pthread_mutex_lock(&timing->lock);
    free(object->name);
    object->name = name ? strdup(name) : NULL;
    pthread_mutex_unlock(&timing->lock);
}

static void name_object(struct timing *timing, VkObjectType type, uint64_t handle, const char *name) {
    if (type == VK_OBJECT_TYPE_PIPELINE)
        name_pipeline(timing, handle, name);
    else if (type == VK_OBJECT_TYPE_SHADER_MODULE)
        name_shader(timing, &timing->modules, handle, name);
    else if (type == VK_OBJECT_TYPE_SHADER_EXT)
        name_shader(timing, &timing->shader_objects, handle, name);
}

VKAPI_ATTR VkResult VKAPI_CALL timed_SetDebugUtilsObjectNameEXT(VkDevice device,
                                                                const VkDebugUtilsObjectNameInfoEXT *info) {
    struct timing *timing = timing_of(device);
    name_object(timing, info->objectType, info->objectHandle, info->pObjectName);
    return timing->next.SetDebugUtilsObjectNameEXT(device, info);
}

/* For the objects of Vulkan 1.0, the older extension's type has the same value. */
VKAPI_ATTR VkResult VKAPI_CALL timed_DebugMarkerSetObjectNameEXT(VkDevice device,
                                                                 const VkDebugMarkerObjectNameInfoEXT *info) {
    struct timing *timing = timing_of(device);
    name_object(timing, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return timing->next.DebugMarkerSetObjectNameEXT(device, info);
}
