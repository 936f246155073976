#include "shader.h"

#include "device.h"
#include "host/clock.h"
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

void shader_open(struct shader *shader, const struct device *device, const void *code, size_t size) {
    uint64_t start = clock_nanoseconds();
    *shader = (struct shader){.code = code, .size = size, .hash = hash_bytes(code, size)};
    plan_decide(&shader->plan, device, code, size, shader->hash);
    if (shader->plan.passes && pass_set_parse(&shader->passes, shader->plan.passes, NULL, 0))
        shader->specializable =
            pass_set_has(&shader->passes, PASS_SPECIALIZE) && has_choices(source_of(shader));
    shader->opening_nanoseconds = clock_nanoseconds() - start;
}

void shader_close(struct shader *shader) {
    vkhone_module_destroy(atomic_load(&shader->parsed));
    plan_free(&shader->plan);
}

static vkhone_result *optimize(struct shader *shader, const vkhone_options *options) {
    struct source source = source_of(shader);
    if (!shader->specializable)
        return vkhone_optimize(source.code, source.size, options);
    vkhone_module *parsed = atomic_load(&shader->parsed);
    if (!parsed) {
        vkhone_module *mine = vkhone_module_create(source.code, source.size, NULL);
        if (atomic_compare_exchange_strong(&shader->parsed, &parsed, mine))
            parsed = mine;
        else
            vkhone_module_destroy(mine);
    }
    return vkhone_module_optimize(parsed, options);
}

/* Failures are kept too, since reaching a limit can be slow; a lack of memory may pass. */
static struct cache_entry *find_or_optimize(struct shader *shader, struct cache *cache,
                                            const vkhone_options *options, enum cache_use *use) {
    struct source source = source_of(shader);
    struct hash key = cache_key(
        shader->plan.replacement.bytes ? hash_bytes(source.code, source.size) : shader->hash, options);
    struct cache_entry *entry = cache_find(cache, key);
    *use = CACHE_USE_HIT;
    if (entry)
        return entry;
    vkhone_result *result = optimize(shader, options);
    if (vkhone_result_status(result) != VKHONE_NO_MEMORY)
        entry = cache_entry_create(key, result);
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

static struct rewrite rewrite_with(struct shader *shader, const struct device *device,
                                   vkhone_options options) {
    if (!shader->plan.passes)
        return shader_skip(shader, NO_MEMORY);
    bool replaced = shader->plan.replacement.bytes != NULL;
    struct rewrite rewrite =
        shader_skip(shader, shader->passes.enabled ? NO_MEMORY : "the pass list is empty");
    if (replaced)
        set_code(&rewrite, SHADER_REPLACED, source_of(shader));
    if (!shader->passes.enabled)
        return rewrite;

    options.passes = shader->plan.passes;
    options.missing_features = pass_set_has_workarounds(&shader->passes) ? device->missing_features : 0;
    const struct cache_entry *entry = rewrite.entry =
        find_or_optimize(shader, &device->instance->cache, &options, &rewrite.record.cache);
    if (entry && entry->header.status == VKHONE_OK)
        set_code(&rewrite, replaced ? SHADER_REPLACED : SHADER_OPTIMIZED,
                 (struct source){entry->code, entry->header.code_size});
    else if (entry)
        rewrite.record.reason = cache_entry_reason(entry);
    return rewrite;
}

/* Fails on an entry that no constant could take, and leaves its meaning to the driver. */
static bool read_values(const VkSpecializationInfo *info, vkhone_spec_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        if (entry->size == 0 || entry->size > sizeof values[i].bits || entry->offset > info->dataSize ||
            entry->size > info->dataSize - entry->offset)
            return false;
        values[i] = (vkhone_spec_value){entry->constantID, (uint32_t)entry->size, 0};
        static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a short value goes into the low bits");
        memcpy(&values[i].bits, (const char *)info->pData + entry->offset, entry->size);
    }
    return true;
}

static bool specialize(struct shader *shader, const struct device *device, const struct shader_use *use,
                       struct rewrite *rewrite) {
    size_t count = use->values ? use->values->mapEntryCount : 0;
    vkhone_spec_value *values = calloc(count + 1, sizeof *values);
    if (values && read_values(use->values, values, count)) {
        vkhone_options options = VKHONE_OPTIONS_INIT;
        options.flags = VKHONE_SPECIALIZE;
        options.spec_values = values;
        options.spec_value_count = count;
        options.entry_point = use->entry_point;
        options.entry_point_stage = use->stage;
        *rewrite = rewrite_with(shader, device, options);
        rewrite->entry_point = use->entry_point;
        rewrite->variant = hash_extend_string(hash_bytes(values, count * sizeof *values), use->entry_point);
        rewrite->variant = hash_extend(rewrite->variant, &use->stage, sizeof use->stage);
    }
    free(values);
    if (rewrite->entry && rewrite->entry->header.status == VKHONE_OK)
        return true;
    if (rewrite->entry)
        log_info(&device->instance->settings.log, "shader %s was not specialized: %s",
                 hash_text(shader->hash).digits, cache_entry_reason(rewrite->entry));
    rewrite_release(rewrite);
    return false;
}

struct rewrite shader_rewrite(struct shader *shader, const struct device *device,
                              const struct shader_use *use) {
    uint64_t start = clock_nanoseconds();
    struct rewrite rewrite = {0};
    if (!use || !use->entry_point || !shader->specializable || !specialize(shader, device, use, &rewrite))
        rewrite = rewrite_with(shader, device, (vkhone_options)VKHONE_OPTIONS_INIT);
    rewrite.record.nanoseconds = clock_nanoseconds() - start + shader->opening_nanoseconds;
    return rewrite;
}

void rewrite_release(struct rewrite *rewrite) {
    cache_entry_release(rewrite->entry);
    *rewrite = (struct rewrite){0};
}
