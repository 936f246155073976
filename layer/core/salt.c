#include "core/salt.h"

#include "core/hooks.h"
#include "core/physical_device.h"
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

void salts_prepare(struct instance *instance) {
    instance->replacements_salt = replacements_state(&instance->settings);
    if (instance->needs_all_code)
        instance->run_salt = salt_for_once((struct hash){0});
}

struct hash salt_of_identifiers(const struct instance *instance, const struct device_rules *rules) {
    const char *passes = instance->settings.values[SETTING_PASSES];
    const struct hash parts[] = {instance->replacements_salt, device_rules_fingerprint(rules)};
    struct pass_set set;
    if (pass_set_parse(&set, passes, NULL, 0) && !set.enabled && salt_is_zero(parts[0]) &&
        salt_is_zero(parts[1]))
        return (struct hash){0};
    struct hash salt = hash_extend(hash_bytes(parts, sizeof parts), &instance->rewrites_only_usefully,
                                   sizeof instance->rewrites_only_usefully);
    return hash_extend_string(hash_extend_string(salt, passes ? passes : ""), vkhone_build_id());
}

struct hash salt_of_binaries(const struct instance *instance, const struct device_rules *rules) {
    struct hash salt = salt_of_identifiers(instance, rules);
    return instance->needs_all_code ? hash_extend(salt, &instance->run_salt, sizeof salt) : salt;
}

void salt_mix(struct hash salt, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] ^= ((const uint8_t *)&salt)[i % sizeof salt];
}

static void mix_into_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties2 *properties) {
    const struct instance *instance = instance_of(handle);
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT *identifiers =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT);
    VkPhysicalDeviceShaderObjectPropertiesEXT *objects =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT);
    if (instance->disabled || !(identifiers || objects))
        return;
    struct physical_device physical;
    physical_device_describe(&physical, handle);
    struct rule_facts facts = physical_device_facts(&physical);
    struct device_rules *rules = device_rules_create(instance->rules, &facts);
    if (identifiers)
        salt_mix(salt_of_identifiers(instance, rules), identifiers->shaderModuleIdentifierAlgorithmUUID,
                 VK_UUID_SIZE);
    if (objects)
        salt_mix(salt_of_binaries(instance, rules), objects->shaderBinaryUUID, VK_UUID_SIZE);
    device_rules_free(rules);
}

VKAPI_ATTR void VKAPI_CALL hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
                                                             VkPhysicalDeviceProperties2 *properties) {
    const struct instance *instance = instance_of(physical);
    instance->next.GetPhysicalDeviceProperties2(physical, properties);
    mix_into_properties(physical, properties);
}

VKAPI_ATTR void VKAPI_CALL hook_GetPhysicalDeviceProperties2KHR(VkPhysicalDevice physical,
                                                                VkPhysicalDeviceProperties2 *properties) {
    const struct instance *instance = instance_of(physical);
    instance->next.GetPhysicalDeviceProperties2KHR(physical, properties);
    mix_into_properties(physical, properties);
}
