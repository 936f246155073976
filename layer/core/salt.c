#include "core/salt.h"

#include "core/hooks.h"
#include "core/support/chain.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/self.h"
#include "passes/passes.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Changes when a file comes, goes or is edited. */
static struct hash replacements_state(const struct settings *settings) {
    const char *path = settings->values[SETTING_REPLACE_DIR];
    struct hash state = {0};
    struct string_list names = {0};
    int error = path ? folder_list(path, &names) : 0;
    if (error)
        log_warn(&settings->log, "cannot read the replacement folder %s: %s", path, error_text(error));
    for (size_t i = 0; i < names.count; i++) {
        char *file = path_join(path, names.items[i]);
        struct file_status status;
        if (file && file_examine(file, &status) == 0 && status.kind == FILE_KIND_REGULAR) {
            const uint64_t facts[] = {status.size, status.modified};
            state = hash_extend_string(hash_extend(state, facts, sizeof facts), names.items[i]);
        }
        free(file);
    }
    string_list_free(&names);
    return state;
}

struct hash salt_for_once(struct hash salt) {
    static atomic_uint calls;
    const uint64_t facts[] = {self_id(), clock_nanoseconds(), calls++};
    return hash_extend(salt, facts, sizeof facts);
}

struct hash salt_compute(const struct instance *instance) {
    /* Shaders that record samples hold addresses, which are good for one run. */
    if (instance->settings.values[SETTING_SAMPLES_DIR])
        return salt_for_once((struct hash){0});
    const char *passes = instance->settings.values[SETTING_PASSES];
    struct hash salt = replacements_state(&instance->settings);
    struct pass_set set;
    if (pass_set_parse(&set, passes, NULL, 0) && !set.enabled && !instance->rules && salt_is_zero(salt))
        return salt;
    struct hash rules = rules_fingerprint(instance->rules);
    salt = hash_extend(salt, &rules, sizeof rules);
    return hash_extend_string(hash_extend_string(salt, passes ? passes : ""), vkhone_build_id());
}

void salt_mix(struct hash salt, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] ^= ((const uint8_t *)&salt)[i % sizeof salt];
}

static void mix_into_properties(const struct instance *instance, VkPhysicalDeviceProperties2 *properties) {
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT *identifiers =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT);
    if (identifiers)
        salt_mix(instance->salt, identifiers->shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE);
    VkPhysicalDeviceShaderObjectPropertiesEXT *objects =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT);
    if (objects)
        salt_mix(instance->salt, objects->shaderBinaryUUID, VK_UUID_SIZE);
}

VKAPI_ATTR void VKAPI_CALL hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
                                                             VkPhysicalDeviceProperties2 *properties) {
    const struct instance *instance = instance_of(physical);
    instance->next.GetPhysicalDeviceProperties2(physical, properties);
    mix_into_properties(instance, properties);
}

VKAPI_ATTR void VKAPI_CALL hook_GetPhysicalDeviceProperties2KHR(VkPhysicalDevice physical,
                                                                VkPhysicalDeviceProperties2 *properties) {
    const struct instance *instance = instance_of(physical);
    instance->next.GetPhysicalDeviceProperties2KHR(physical, properties);
    mix_into_properties(instance, properties);
}
