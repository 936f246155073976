#include "rewrite/identifiers.h"

#include "core/salt.h"
#include "core/support/chain.h"
#include "rewrite/modules.h"

#include <stdlib.h>
#include <string.h>

#define STAGE_IDENTIFIER VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT

/* An identifier, as a cache entry holds it in the place of code. */
struct stored_identifier {
    uint32_t size;
    uint8_t bytes[VK_MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT];
};

void identifiers_prepare(struct rewriter *rewriter, const struct device_request *request) {
    const VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT *features =
        chain_find(&request->info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT);
    if (!features || !features->shaderModuleIdentifier)
        return;
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT};
    physical_device_get_properties(request->physical, &properties);
    rewriter->uses_module_identifiers = true;
    rewriter->alias_salt =
        hash_extend(salt_of_identifiers(rewriter->device->instance, rewriter->device->rules),
                    properties.shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE);
}

bool shader_has_alias(const struct shader *shader) {
    return shader->configuration->rewriter->uses_module_identifiers && shader_depends_on_use(shader);
}

static struct hash alias_of(const struct rewriter *rewriter, struct hash shader) {
    return hash_extend(rewriter->alias_salt, &shader, sizeof shader);
}

static void give_alias(const struct rewriter *rewriter, struct hash shader,
                       VkShaderModuleIdentifierEXT *identifier) {
    struct hash alias = alias_of(rewriter, shader);
    identifier->identifierSize = sizeof alias;
    memcpy(identifier->identifier, &alias, sizeof alias);
}

VKAPI_ATTR void VKAPI_CALL rewrite_GetShaderModuleIdentifierEXT(VkDevice device, VkShaderModule handle,
                                                                VkShaderModuleIdentifierEXT *identifier) {
    struct rewriter *rewriter = rewriter_of(device);
    const struct module *module = module_find(rewriter, handle);
    if (module && module->has_alias)
        give_alias(rewriter, module->hash, identifier);
    else
        rewriter->next.GetShaderModuleIdentifierEXT(device, handle, identifier);
}

/* The answer must be the identifier of the module that this create info would give. */
VKAPI_ATTR void VKAPI_CALL rewrite_GetShaderModuleCreateInfoIdentifierEXT(
    VkDevice device, const VkShaderModuleCreateInfo *info, VkShaderModuleIdentifierEXT *identifier) {
    const struct rewriter *rewriter = rewriter_of(device);
    struct shader shader;
    shader_open(&shader, &rewriter->configuration, info->pCode, info->codeSize);
    if (shader_has_alias(&shader)) {
        give_alias(rewriter, shader.hash, identifier);
    } else {
        struct rewrite rewrite = shader_rewrite(&shader, NULL);
        VkShaderModuleCreateInfo rewritten = module_info_with(info, &rewrite);
        rewriter->next.GetShaderModuleCreateInfoIdentifierEXT(device, &rewritten, identifier);
        rewrite_release(&rewrite);
    }
    shader_close(&shader);
}

/* Fails for a use with faulty values, and without memory. */
static bool make_key(const struct rewriter *rewriter, struct hash alias, const struct shader_use *use,
                     struct hash *key) {
    uint32_t count = 0;
    vkhone_spec_value *values = use->entry_point ? shader_use_values(use, &count) : NULL;
    if (!values)
        return false;
    const struct hash variant = shader_use_variant(use, (struct spec_values){values, count});
    const uint32_t circumstances[] = {rewriter->configuration.missing_features, use->maps_addresses};
    *key = hash_extend(hash_extend(alias, &variant, sizeof variant), circumstances, sizeof circumstances);
    free(values);
    return true;
}

static struct stored_identifier ask_driver(const struct rewriter *rewriter,
                                           const VkPipelineShaderStageCreateInfo *stage) {
    VkShaderModuleIdentifierEXT identifier = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    VkDevice device = rewriter->device->handle;
    if (stage->module && rewriter->next.GetShaderModuleIdentifierEXT) {
        rewriter->next.GetShaderModuleIdentifierEXT(device, stage->module, &identifier);
    } else if (!stage->module && rewriter->next.GetShaderModuleCreateInfoIdentifierEXT) {
        VkShaderModuleCreateInfo info =
            *(const VkShaderModuleCreateInfo *)chain_find(stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        info.pNext = NULL; /* the rest of the chain is the stage's */
        rewriter->next.GetShaderModuleCreateInfoIdentifierEXT(device, &info, &identifier);
    }
    struct stored_identifier stored = {.size = identifier.identifierSize};
    memcpy(stored.bytes, identifier.identifier, sizeof stored.bytes);
    return stored;
}

void identifier_remember(const struct rewriter *rewriter, struct hash shader, const struct shader_use *use,
                         const VkPipelineShaderStageCreateInfo *sent) {
    struct cache *cache = &rewriter->device->instance->cache;
    struct hash key;
    if (!make_key(rewriter, alias_of(rewriter, shader), use, &key))
        return;
    struct cache_entry *entry = cache_find(cache, key);
    if (!entry) {
        const struct stored_identifier stored = ask_driver(rewriter, sent);
        const struct cache_contents contents = {VKHONE_OK, &stored, sizeof stored, "", ""};
        entry = stored.size ? cache_entry_assemble(key, &contents) : NULL;
        if (entry)
            (void)cache_add(cache, entry);
    }
    cache_entry_release(entry);
}

/* Its size is 0 unless the given identifier is an alias that the cache remembers for this use. */
static struct stored_identifier recall(const struct rewriter *rewriter,
                                       const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *given,
                                       const struct shader_use *use) {
    struct stored_identifier stored = {0};
    struct hash alias, key;
    if (given->identifierSize != sizeof alias)
        return stored;
    memcpy(&alias, given->pIdentifier, sizeof alias);
    struct cache_entry *entry =
        make_key(rewriter, alias, use, &key) ? cache_find(&rewriter->device->instance->cache, key) : NULL;
    if (entry && entry->header.code_size == sizeof stored && entry->code[0] <= sizeof stored.bytes)
        memcpy(&stored, entry->code, sizeof stored);
    cache_entry_release(entry);
    return stored;
}

struct translation {
    VkPipelineShaderStageCreateInfo stage;
    struct stored_identifier identifier;
};

static void replace_identifier(struct job *job, void *context) {
    struct translation *translation = context;
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT *info =
        chain_make_writable(job, &translation->stage, STAGE_IDENTIFIER);
    info->identifierSize = translation->identifier.size;
    info->pIdentifier = job_copy(job, translation->identifier.bytes, info->identifierSize, 1);
}

bool identifier_translate(const struct rewriter *rewriter, struct job *job,
                          VkPipelineShaderStageCreateInfo *stage) {
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *given = chain_find(stage, STAGE_IDENTIFIER);
    if (!given || !given->identifierSize)
        return false;
    const struct shader_use use = shader_use_of_stage(stage);
    /* By a run of zeros the driver finds nothing, and yet the application's stored identifiers stay good. */
    struct translation translation = {*stage, {.size = given->identifierSize}};
    if (!rewriter->device->instance->needs_all_code)
        translation.identifier = recall(rewriter, given, &use);
    if (!translation.identifier.size || translation.identifier.size > sizeof translation.identifier.bytes ||
        !job_try(job, replace_identifier, &translation))
        return false;
    *stage = translation.stage;
    return true;
}
