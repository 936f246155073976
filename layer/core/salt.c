#include "core/salt.h"

#include "core/hooks.h"
#include "core/support/chain.h"
#include "host/file.h"
#include "passes.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

/* Changes when a file comes, goes or is edited. The order of the listing does not matter. */
static struct hash replacements_state(const struct settings *settings) {
    const char *path = settings->values[SETTING_REPLACE_DIR];
    struct hash state = {0};
    DIR *folder = path ? opendir(path) : NULL;
    if (path && !folder)
        log_warn(&settings->log, "cannot read the replacement folder %s: %s", path, error_text(errno));
    if (!folder)
        return state;
    for (const struct dirent *item = NULL; (item = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), item->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        struct hash file = hash_extend_string(hash_bytes(facts, sizeof facts), item->d_name);
        state = (struct hash){state.high + file.high, state.low + file.low};
    }
    closedir(folder);
    return state;
}

struct hash salt_compute(const struct instance *instance) {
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
