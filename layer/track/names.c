/* Follows the debug names of modules, pipelines and shader objects. */
#include "os/strings.h"
#include "rewrite/modules.h"
#include "track/objects.h"

#include <stdlib.h>

static void keep_name(struct tracker *tracker, char **kept, const char *name) {
    mutex_lock(&tracker->lock);
    free(*kept);
    *kept = name ? string_copy(name) : NULL;
    mutex_unlock(&tracker->lock);
}

static void name_object(struct tracker *tracker, VkObjectType type, uint64_t handle, const char *name) {
    if (type == VK_OBJECT_TYPE_PIPELINE) {
        const struct object *pipeline = handle_map_find(&tracker->pipelines, handle);
        if (pipeline && name)
            NOTIFY(tracker, pipeline_named, pipeline->program, name);
    } else if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
        struct module *module = module_find(tracker->rewriter, (VkShaderModule)handle);
        if (module)
            keep_name(tracker, &module->name, name);
    } else if (type == VK_OBJECT_TYPE_SHADER_EXT) {
        struct object *shader = handle_map_find(&tracker->shader_objects, handle);
        if (shader)
            keep_name(tracker, &shader->name, name);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL track_SetDebugUtilsObjectNameEXT(VkDevice device,
                                                                const VkDebugUtilsObjectNameInfoEXT *info) {
    struct tracker *tracker = tracker_of(device);
    name_object(tracker, info->objectType, info->objectHandle, info->pObjectName);
    return tracker->next.SetDebugUtilsObjectNameEXT(device, info);
}

/* For the objects of Vulkan 1.0, the older extension's type has the same value. */
VKAPI_ATTR VkResult VKAPI_CALL track_DebugMarkerSetObjectNameEXT(VkDevice device,
                                                                 const VkDebugMarkerObjectNameInfoEXT *info) {
    struct tracker *tracker = tracker_of(device);
    name_object(tracker, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return tracker->next.DebugMarkerSetObjectNameEXT(device, info);
}
