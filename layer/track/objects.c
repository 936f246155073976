#include "track/objects.h"

#include "core/records.h"
#include "os/clock.h"
#include "rules/outline.h"

#include <stdatomic.h>
#include <stdlib.h>

struct object *object_add(struct tracker *tracker, uint64_t handle, struct object object) {
    struct object *kept = calloc(1, tracker->object_size);
    if (!kept)
        return NULL;
    *kept = object;
    if (handle_map_add(object.is_pipeline ? &tracker->pipelines : &tracker->shader_objects, handle, kept))
        return kept;
    free(kept);
    return NULL;
}

void object_free(void *object) {
    if (object)
        free(((struct object *)object)->name);
    free(object);
}

static void object_remove(struct tracker *tracker, struct handle_map *map, uint64_t handle,
                          const VkAllocationCallbacks *allocator) {
    struct object *object = handle_map_remove(map, handle);
    if (object)
        NOTIFY(tracker, object_destroyed, object, allocator);
    object_free(object);
}

VKAPI_ATTR void VKAPI_CALL track_DestroyPipeline(VkDevice device, VkPipeline pipeline,
                                                 const VkAllocationCallbacks *allocator) {
    struct tracker *tracker = tracker_of(device);
    object_remove(tracker, &tracker->pipelines, (uint64_t)pipeline, allocator);
    tracker->next.DestroyPipeline(device, pipeline, allocator);
}

VKAPI_ATTR void VKAPI_CALL track_DestroyShaderEXT(VkDevice device, VkShaderEXT shader,
                                                  const VkAllocationCallbacks *allocator) {
    struct tracker *tracker = tracker_of(device);
    object_remove(tracker, &tracker->shader_objects, (uint64_t)shader, allocator);
    tracker->next.DestroyShaderEXT(device, shader, allocator);
}

/* ---- Creating shader objects ---- */

struct creation {
    struct tracker *tracker;
    struct created_shaders created;
    uint64_t nanoseconds;
};

static struct program *program_of(struct job *job, struct tracker *tracker,
                                  const VkShaderCreateInfoEXT *info) {
    if (info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return NULL;
    struct program_stage stage = stage_describe(job, info->stage, hash_bytes(info->pCode, info->codeSize),
                                                info->pName, info->pSpecializationInfo);
    stage.source = shader_outline(job, info->pCode, info->codeSize).source;
    stage.suits_any_subgroup =
        !stage_requires_subgroup_size(info) && shader_ignores_subgroups(info->pCode, info->codeSize);
    return program_intern(tracker, &stage, 1);
}

static void follow_shaders(struct job *job, void *context) {
    struct creation *creation = context;
    struct created_shaders *created = &creation->created;
    created->objects = JOB_NEW(job, struct object *, created->count);
    for (uint32_t i = 0; i < created->count; i++) {
        if (!created->handles[i])
            continue;
        const struct object object = {.program = program_of(job, creation->tracker, &created->infos[i]),
                                      .creation_nanoseconds = creation->nanoseconds / created->count};
        created->objects[i] = object_add(creation->tracker, (uint64_t)created->handles[i], object);
    }
    NOTIFY(creation->tracker, shaders_created, created);
}

VKAPI_ATTR VkResult VKAPI_CALL track_CreateShadersEXT(VkDevice device, uint32_t count,
                                                      const VkShaderCreateInfoEXT *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkShaderEXT *handles) {
    struct tracker *tracker = tracker_of(device);
    uint64_t start = clock_nanoseconds();
    VkResult result = tracker->next.CreateShadersEXT(device, count, infos, allocator, handles);
    struct creation creation = {
        tracker, {count, infos, allocator, handles, NULL}, clock_nanoseconds() - start};
    try_or_warn(tracker->device, "cannot follow shader objects", follow_shaders, &creation);
    return result;
}

/* ---- Combining them ---- */

struct combination {
    struct tracker *tracker;
    struct shader_set set;
};

static void announce_set(struct job *job, void *context) {
    struct combination *combination = context;
    struct shader_set *set = &combination->set;
    for (uint32_t i = 0; i < set->program->stage_count; i++) {
        set->stages[i] = set->members[i]->program->stages[0];
        set->stages[i].name = debug_name_copy(job, combination->tracker, &set->members[i]->name);
    }
    program_sort_stages(set->stages, set->program->stage_count);
    NOTIFY(combination->tracker, shaders_combined, set);
}

struct program *shader_objects_program(struct tracker *tracker, const VkShaderEXT *shaders, uint32_t count) {
    struct combination combination = {.tracker = tracker};
    struct shader_set *set = &combination.set;
    for (uint32_t i = 0; i < count; i++) {
        set->members[i] = handle_map_find(&tracker->shader_objects, (uint64_t)shaders[i]);
        if (!set->members[i] || !set->members[i]->program)
            return NULL;
        set->stages[i] = set->members[i]->program->stages[0];
    }
    set->program = count ? program_intern(tracker, set->stages, count) : NULL;
    if (set->program && !atomic_exchange(&set->program->was_combined, true))
        try_or_warn(tracker->device, "cannot follow shader objects", announce_set, &combination);
    return set->program;
}
