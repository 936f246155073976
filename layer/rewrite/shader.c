#include "rewrite/shader.h"

#include "core/support/chain.h"
#include "os/clock.h"
#include "rewrite/plan/adjustments.h"
#include "rewrite/plan/usefulness.h"
#include "rules/shader_traits.h"
#include "spv/module.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define NO_MEMORY "out of memory"

/* What the passes start from. */
struct source {
    const void *code;
    size_t size;
};

static struct source source_of(const struct shader *shader) {
    const struct file_contents *replacement = &shader->plan.replacement;
    return replacement->bytes ? (struct source){replacement->bytes, replacement->size}
                              : (struct source){shader->code, shader->size};
}

static struct instance *owner_of(const struct shader *shader) {
    return shader->configuration->rewriter->device->instance;
}

static uint32_t word_at(struct source source, size_t index) {
    uint32_t word = 0;
    memcpy(&word, (const char *)source.code + index * sizeof word, sizeof word);
    return word;
}

/* Looks for a specialization constant or a second entry point. This is on the path of every cache hit. */
static bool has_choices(struct source source) {
    size_t count = source.size / sizeof(uint32_t);
    if (count < SPV_HEADER_WORDS || word_at(source, SPV_HEADER_MAGIC) != SPV_MAGIC)
        return false;
    uint32_t entry_points = 0;
    for (size_t index = SPV_HEADER_WORDS; index < count;) {
        uint32_t word = word_at(source, index);
        uint32_t opcode = word & SPV_OPCODE_MASK;
        if (opcode == SpvOpFunction || word >> SPV_WORD_COUNT_SHIFT == 0)
            return false;
        if (opcode == SpvOpSpecConstant || opcode == SpvOpSpecConstantTrue ||
            opcode == SpvOpSpecConstantFalse || (opcode == SpvOpEntryPoint && ++entry_points > 1))
            return true;
        index += word >> SPV_WORD_COUNT_SHIFT;
    }
    return false;
}

bool shader_has_choices(const struct shader *shader) {
    return has_choices((struct source){shader->code, shader->size});
}

static void read_passes(struct shader *shader) {
    shader->passes = (struct pass_set){0};
    shader->specializable = false;
    if (!shader->plan.passes || !pass_set_parse(&shader->passes, shader->plan.passes, NULL, 0))
        return;
    if (shader->plan.decision.freeze)
        pass_set_prepare_freezing(&shader->passes);
    shader->specializable = pass_set_has(&shader->passes, PASS_SPECIALIZE) && has_choices(source_of(shader));
}

/* On a device with descriptor heaps, only the use tells whether the lengths of buffers can be asked for. */
static bool awaits_mappings(const struct shader *shader) {
    return shader->configuration->missing_features & VKHONE_FEATURE_BUFFER_LENGTHS &&
           pass_set_has(&shader->passes, PASS_CLAMP_INDICES);
}

bool shader_depends_on_use(const struct shader *shader) {
    return shader->specializable || shader_awaits_use(shader) || awaits_mappings(shader);
}

static bool maps_addresses(const void *chain) {
    const VkShaderDescriptorSetAndBindingMappingInfoEXT *info =
        chain_find(chain, VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT);
    size_t stride = info ? struct_size_of(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT) : 0;
    for (uint32_t i = 0; info && i < info->mappingCount; i++) {
        const VkDescriptorSetAndBindingMappingEXT *mapping =
            (const void *)((const char *)info->pMappings + i * stride);
        if (mapping->source == VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT ||
            mapping->source == VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT ||
            mapping->source == VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_ADDRESS_EXT)
            return true;
    }
    return false;
}

struct shader_use shader_use_of_stage(const VkPipelineShaderStageCreateInfo *stage) {
    return (struct shader_use){stage->pName, stage->stage, stage->pSpecializationInfo, maps_addresses(stage),
                               stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT};
}

struct shader_use shader_use_of_object(const VkShaderCreateInfoEXT *object) {
    return (struct shader_use){object->pName, object->stage, object->pSpecializationInfo,
                               maps_addresses(object),
                               object->flags & VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT};
}

/* A later rule may have turned the pass off again, as a replacement does. */
static const char *values_to_freeze(const struct shader *shader) {
    return pass_set_has(&shader->passes, PASS_FREEZE) ? shader->plan.decision.freeze : NULL;
}

void shader_open(struct shader *shader, const struct configuration *configuration, const void *code,
                 size_t size) {
    uint64_t start = clock_nanoseconds();
    *shader = (struct shader){
        .configuration = configuration, .code = code, .size = size, .hash = hash_bytes(code, size)};
    plan_decide(&shader->plan, configuration, code, size, shader->hash);
    read_passes(shader);
    shader->opening_nanoseconds = clock_nanoseconds() - start;
}

void shader_close(struct shader *shader) {
    plan_free(&shader->plan);
}

/* Failures are kept too, since reaching a limit can be slow; a lack of memory may pass. */
static struct cache_entry *find_or_optimize(const struct shader *shader, struct instance *instance,
                                            const vkhone_options *options, enum cache_use *use) {
    struct cache *cache = &instance->cache;
    struct source source = source_of(shader);
    struct hash hash = shader->plan.replacement.bytes ? hash_bytes(source.code, source.size) : shader->hash;
    struct hash key = cache_key(hash, options);
    bool needs_gain = instance->rewrites_only_usefully && !shader->plan.replacement.bytes;
    uint64_t useful = needs_gain ? useful_passes(&shader->plan.decision) : 0;
    if (needs_gain)
        key = hash_extend(key, &useful, sizeof useful);
    struct cache_entry *entry = cache_find(cache, key);
    *use = CACHE_USE_HIT;
    if (entry)
        return entry;
    vkhone_result *result = shader->specializable ? parse_cache_optimize(&instance->parses, hash, source.code,
                                                                         source.size, options)
                                                  : vkhone_optimize(source.code, source.size, options);
    if (vkhone_result_status(result) != VKHONE_NO_MEMORY)
        entry = needs_gain ? entry_if_useful(key, result, useful) : cache_entry_create(key, result);
    vkhone_result_destroy(result);
    *use = entry && cache_add(cache, entry) ? CACHE_USE_MISS : CACHE_USE_OFF;
    return entry;
}

struct rewrite shader_skip(const struct shader *shader, const char *reason) {
    return (struct rewrite){
        .code = shader->code,
        .size = shader->size,
        .shader = shader,
        .record = {.hash = shader->hash,
                   .result = SHADER_SKIPPED,
                   .reason = reason,
                   .bytes_in = shader->size,
                   .bytes_out = shader->size,
                   .rules = shader->plan.decision.names,
                   .rule_count = shader->plan.decision.name_count},
    };
}

static void set_code(struct rewrite *rewrite, enum shader_result result, struct source source) {
    rewrite->code = source.code;
    rewrite->size = rewrite->record.bytes_out = source.size;
    rewrite->record.result = result;
}

bool rewrite_ran_passes(const struct rewrite *rewrite) {
    return rewrite->entry &&
           (rewrite->entry->header.status == VKHONE_OK || rewrite->entry->header.status == STATUS_NO_GAIN);
}

static uint32_t missing_capabilities_of(const struct shader *shader) {
    const struct configuration *configuration = shader->configuration;
    uint32_t stages = shader_stages(&(struct shader_traits){.code = shader->code, .size = shader->size});
    return configuration->missing_capabilities |
           (stages & ~configuration->subgroup_stages ? VKHONE_CAPABILITY_SUBGROUPS : 0);
}

static struct rewrite rewrite_with(const struct shader *shader, const struct shader_use *use,
                                   vkhone_options options) {
    if (!shader->plan.passes)
        return shader_skip(shader, NO_MEMORY);
    bool replaced = shader->plan.replacement.bytes != NULL;
    bool has_work = shader->passes.enabled || shader->plan.decision.substitute_count;
    struct rewrite rewrite = shader_skip(shader, has_work ? NO_MEMORY : "the pass list is empty");
    if (replaced)
        set_code(&rewrite, SHADER_REPLACED, source_of(shader));
    if (!has_work)
        return rewrite;

    options.allocator = workspace_allocator(&owner_of(shader)->workspace);
    options.passes = shader->plan.passes;
    options.substitutes = shader->plan.decision.substitutes;
    options.substitute_count = shader->plan.decision.substitute_count;
    options.missing_capabilities = options.substitute_count ? missing_capabilities_of(shader) : 0;
    options.missing_features =
        pass_set_has_workarounds(&shader->passes) ? shader->configuration->missing_features : 0;
    rewrite.measures_buffers = awaits_mappings(shader) && use && !use->maps_addresses;
    if (rewrite.measures_buffers)
        options.missing_features &= ~(uint32_t)VKHONE_FEATURE_BUFFER_LENGTHS;
    rewrite.entry = find_or_optimize(shader, owner_of(shader), &options, &rewrite.record.cache);
    if (options.freeze && !rewrite_ran_passes(&rewrite)) {
        rewrite.failed_freezing = rewrite.entry;
        options.freeze = NULL;
        rewrite.entry = find_or_optimize(shader, owner_of(shader), &options, &rewrite.record.cache);
    }
    const struct cache_entry *entry = rewrite.entry;
    if (entry && entry->header.status == VKHONE_OK)
        set_code(&rewrite, replaced ? SHADER_REPLACED : SHADER_OPTIMIZED,
                 (struct source){entry->code, entry->header.code_size});
    else if (entry)
        rewrite.record.reason = cache_entry_reason(entry);
    return rewrite;
}

bool specialization_read(const VkSpecializationInfo *info, uint32_t index, vkhone_spec_value *value) {
    const VkSpecializationMapEntry *entry = &info->pMapEntries[index];
    *value = (vkhone_spec_value){entry->constantID, (uint32_t)entry->size, 0};
    if (entry->size == 0 || entry->size > sizeof value->bits || entry->offset > info->dataSize ||
        entry->size > info->dataSize - entry->offset)
        return false;
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a short value goes into the low bits");
    memcpy(&value->bits, (const char *)info->pData + entry->offset, entry->size);
    return true;
}

static bool contradicts(const vkhone_spec_value *earlier, uint32_t count, vkhone_spec_value value) {
    for (uint32_t i = 0; i < count; i++) {
        if (earlier[i].id == value.id && earlier[i].bits != value.bits)
            return true;
    }
    return false;
}

/* Vulkan forbids a faulty entry, and two for one constant. What they mean is left to the driver. */
static bool read_values(const VkSpecializationInfo *info, vkhone_spec_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!specialization_read(info, i, &values[i]) || contradicts(values, i, values[i]))
            return false;
    }
    return true;
}

vkhone_spec_value *shader_use_values(const struct shader_use *use, uint32_t *count) {
    *count = use->values ? use->values->mapEntryCount : 0;
    vkhone_spec_value *values = calloc((size_t)*count + 1, sizeof *values);
    if (values && read_values(use->values, values, *count))
        return values;
    free(values);
    return NULL;
}

struct hash shader_use_variant(const struct shader_use *use, struct spec_values values) {
    struct hash variant = hash_bytes(values.items, values.count * sizeof *values.items);
    variant = hash_extend_string(variant, use->entry_point);
    return hash_extend(variant, &use->stage, sizeof use->stage);
}

static bool specialize(const struct shader *shader, const struct shader_use *use, struct spec_values values,
                       struct rewrite *rewrite) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.flags = VKHONE_SPECIALIZE;
    options.spec_values = values.items;
    options.spec_value_count = values.count;
    options.entry_point = use->entry_point;
    options.entry_point_stage = use->stage;
    options.freeze = values_to_freeze(shader);
    *rewrite = rewrite_with(shader, use, options);
    if (rewrite_ran_passes(rewrite))
        return true;
    if (rewrite->entry)
        log_info(&owner_of(shader)->settings.log, "shader %s was not specialized: %s",
                 hash_text(shader->hash).digits, cache_entry_reason(rewrite->entry));
    rewrite_release(rewrite);
    return false;
}

/* The shader under the rules that waited for this use, for the caller to close and free; or NULL. */
static struct shader *narrow(const struct shader *shader, struct rule_use use) {
    struct shader *narrowed = shader_awaits_use(shader) ? malloc(sizeof *narrowed) : NULL;
    if (!narrowed)
        return NULL;
    *narrowed = *shader;
    if (!plan_decide_for_use(&narrowed->plan, shader->configuration, shader->code, shader->size, shader->hash,
                             use)) {
        free(narrowed);
        return NULL;
    }
    read_passes(narrowed);
    return narrowed;
}

static struct rewrite rewrite_unspecialized(const struct shader *shader, const struct shader_use *use,
                                            const char *freeze) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.freeze = freeze;
    return rewrite_with(shader, use, options);
}

static struct rewrite rewrite_narrowed(struct shader *narrowed, const struct shader_use *use,
                                       struct spec_values values) {
    struct source source = source_of(narrowed);
    const struct rewriter *rewriter = narrowed->configuration->rewriter;
    struct shader_user user = {
        source.code, source.size, {use->entry_point, values}, use->stage, use->requires_full_subgroups};
    values = user.use.values = plan_adjust_values(&narrowed->plan, rewriter, &user);
    struct rewrite rewrite;
    if (!narrowed->specializable || !specialize(narrowed, use, values, &rewrite))
        rewrite = rewrite_unspecialized(narrowed, use, values_to_freeze(narrowed));
    user.code = rewrite.code;
    user.size = rewrite.size;
    plan_adjust_subgroup_size(&narrowed->plan, rewriter, &user);
    if (narrowed->plan.decision.hides && rewriter->hide)
        rewriter->hide(rewriter->device, narrowed->hash, use);
    return rewrite;
}

/* Returns false if the code that serves any use is the one for this use too. */
static bool rewrite_for_values(const struct shader *shader, const struct shader_use *use,
                               struct spec_values values, struct rewrite *rewrite) {
    struct shader *narrowed = narrow(shader, (struct rule_use){use->entry_point, values});
    if (narrowed) {
        *rewrite = rewrite_narrowed(narrowed, use, values);
    } else if (!shader->specializable || !specialize(shader, use, values, rewrite)) {
        return false;
    }
    rewrite->narrowed = narrowed;
    rewrite->entry_point = use->entry_point;
    rewrite->variant = shader_use_variant(use, values);
    return true;
}

static bool rewrite_for_use(const struct shader *shader, const struct shader_use *use,
                            struct rewrite *rewrite) {
    if (!use->entry_point || !(shader->specializable || shader_awaits_use(shader)))
        return false;
    uint32_t count;
    vkhone_spec_value *values = shader_use_values(use, &count);
    bool is_done = values && rewrite_for_values(shader, use, (struct spec_values){values, count}, rewrite);
    free(values);
    return is_done;
}

/* Each pipeline will get code of its own, so freezing the module's would be in vain. */
static bool is_only_a_stand_in(const struct shader *shader, const struct shader_use *use) {
    return !use && shader->specializable;
}

static void filter(struct rewrite *rewrite, const struct shader_use *use) {
    const struct rewriter *rewriter = rewrite->shader->configuration->rewriter;
    if (!rewriter->filter || !use || !use->entry_point)
        return;
    struct filtered_code filtered = rewriter->filter->apply(rewriter->filter_context, rewrite, use);
    if (!filtered.code)
        return;
    rewrite->code = rewrite->filtered = filtered.code;
    rewrite->size = filtered.size;
    rewrite->use = *use;
}

struct rewrite shader_rewrite(const struct shader *shader, const struct shader_use *use) {
    uint64_t start = clock_nanoseconds();
    struct rewrite rewrite = {0};
    if (!use || !rewrite_for_use(shader, use, &rewrite))
        rewrite = rewrite_unspecialized(shader, use,
                                        is_only_a_stand_in(shader, use) ? NULL : values_to_freeze(shader));
    filter(&rewrite, use);
    rewrite.record.nanoseconds = clock_nanoseconds() - start + shader->opening_nanoseconds;
    return rewrite;
}

void rewrite_release(struct rewrite *rewrite) {
    cache_entry_release(rewrite->entry);
    cache_entry_release(rewrite->failed_freezing);
    if (rewrite->narrowed)
        shader_close(rewrite->narrowed);
    free(rewrite->narrowed);
    free(rewrite->filtered);
    *rewrite = (struct rewrite){0};
}
