#include "rewrite/pipeline_batch.h"

#include "core/support/chain.h"
#include "core/support/pipeline_info.h"
#include "rewrite/identifiers.h"
#include "rewrite/modules.h"
#include "rewrite/plan/adjustments.h"
#include "rewrite/shader_records.h"

#include <stdlib.h>
#include <string.h>

#define IN_SHADER_GROUP "it is chained to a pipeline with shader groups"

static void *copied_info(const struct pipeline_batch *batch, uint32_t pipeline) {
    return batch->copied_infos + pipeline * batch->info_size;
}

/* The first of NVIDIA's shader groups repeats the pipeline's stages, and the two lists must stay equal. */
static const VkGraphicsPipelineShaderGroupsCreateInfoNV *shader_groups(const struct pipeline_batch *batch,
                                                                       uint32_t pipeline) {
    return chain_find(copied_info(batch, pipeline),
                      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
}

static const struct device *device_for(const struct pipeline_batch *batch) {
    return batch->configuration->rewriter->device;
}

static void destroy_temporary(const struct pipeline_batch *batch, const struct batch_stage *stage) {
    const struct rewriter *rewriter = batch->configuration->rewriter;
    if (stage->temporary)
        rewriter->next.DestroyShaderModule(rewriter->device->handle, stage->temporary, batch->allocator);
}

static void send_copy(struct pipeline_batch *batch, size_t index) {
    const struct batch_stage *stage = &batch->stages[index];
    pipeline_info_set_stages(copied_info(batch, stage->pipeline),
                             &batch->copied_stages[index - stage->position]);
    batch->infos = batch->copied_infos;
}

static void send_module(struct pipeline_batch *batch, size_t index, VkShaderModule module) {
    VkPipelineShaderStageCreateInfo *sent = &batch->copied_stages[index];
    sent->module = module;
    /* Where it costs nothing, spare the driver from having to know which of the two wins. */
    const VkBaseInStructure *first = sent->pNext;
    if (first && first->sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)
        sent->pNext = first->pNext;
    send_copy(batch, index);
}

static bool substitute(struct pipeline_batch *batch, size_t index, const void *code, size_t size) {
    const struct rewriter *rewriter = batch->configuration->rewriter;
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkShaderModule module = VK_NULL_HANDLE;
    if (rewriter->next.CreateShaderModule(rewriter->device->handle, &info, batch->allocator, &module) !=
            VK_SUCCESS ||
        !module)
        return false;
    destroy_temporary(batch, &batch->stages[index]);
    batch->stages[index].temporary = module;
    send_module(batch, index, module);
    return true;
}

static void adjust(struct pipeline_batch *batch, size_t index) {
    struct batch_stage *stage = &batch->stages[index];
    stage->unadjusted = batch->copied_stages[index];
    adjust_stage(&batch->job, &stage->rewrite.narrowed->plan, &batch->copied_stages[index]);
    send_copy(batch, index);
}

/* Gives the stage all that the application gave it. */
static bool revert(struct pipeline_batch *batch, size_t index) {
    const struct batch_stage *stage = &batch->stages[index];
    if (stage->unadjusted.sType)
        batch->copied_stages[index] = stage->unadjusted;
    return substitute(batch, index, stage->shader->code, stage->shader->size);
}

static bool open_chained(const struct pipeline_batch *batch, const VkPipelineShaderStageCreateInfo *given,
                         struct shader *chained) {
    const VkShaderModuleCreateInfo *info = chain_find(given, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (given->module || !info || !info->pCode)
        return false;
    shader_open(chained, batch->configuration, info->pCode, info->codeSize);
    return true;
}

/* Also makes the stage use its module as the batch's configuration built it. */
static const struct shader *take_shader(struct pipeline_batch *batch, size_t index) {
    const VkPipelineShaderStageCreateInfo *given = &batch->copied_stages[index];
    struct shader *chained = &batch->stages[index].chained;
    if (!given->module)
        return open_chained(batch, given, chained) ? chained : NULL;
    const struct module_build *build = module_find_build(batch->configuration, given->module);
    if (build && build->handle != given->module)
        send_module(batch, index, build->handle);
    if (!build || !build->needs_original)
        return NULL;
    const struct shader *original = module_borrow_original(build);
    batch->stages[index].lacks_original = !original;
    return original;
}

/* `shader` is NULL for a module that is not rewritten. */
static void dump_stage_use(const struct pipeline_batch *batch, const VkPipelineShaderStageCreateInfo *given,
                           const struct shader *shader) {
    const struct device *device = device_for(batch);
    if (!device->instance->settings.values[SETTING_DUMP_DIR])
        return;
    const struct shader_use use = shader_use_of_stage(given);
    const struct module *module = shader ? NULL : module_find(batch->configuration->rewriter, given->module);
    if (shader ? dump_wants_uses(device, shader) : module && module->dumps_uses)
        dump_use(device, shader ? shader->hash : module->hash, &use);
}

/* Twins are never asked for by an identifier. */
static void follow_identifiers(struct pipeline_batch *batch, size_t index) {
    struct rewriter *rewriter = batch->configuration->rewriter;
    if (!rewriter->uses_module_identifiers || batch->configuration != &rewriter->configuration)
        return;
    struct batch_stage *stage = &batch->stages[index];
    VkPipelineShaderStageCreateInfo *given = &batch->copied_stages[index];
    const struct module *module = module_find(rewriter, given->module);
    if (module || stage->shader) {
        stage->has_alias = module ? module->has_alias : shader_has_alias(stage->shader);
        stage->hash = module ? module->hash : stage->shader->hash;
    } else if (!given->module && identifier_translate(rewriter, &batch->job, given)) {
        send_copy(batch, index);
    }
}

static void rewrite_stage(struct pipeline_batch *batch, size_t index, enum batch_purpose purpose) {
    const struct device *device = device_for(batch);
    struct batch_stage *stage = &batch->stages[index];
    const VkPipelineShaderStageCreateInfo *given = &batch->copied_stages[index];
    const struct shader *shader = stage->shader = take_shader(batch, index);
    stage->use = shader_use_of_stage(given);
    follow_identifiers(batch, index);
    if (purpose == BATCH_TO_CREATE)
        dump_stage_use(batch, given, shader);
    if (!shader)
        return;
    bool grouped = shader_groups(batch, stage->pipeline);
    bool may_differ = shader_depends_on_use(shader) || batch->configuration->rewriter->filter;
    if (given->module && (grouped || !may_differ))
        return;

    stage->rewrite = grouped ? shader_skip(shader, IN_SHADER_GROUP) : shader_rewrite(shader, &stage->use);
    bool is_reported = given->module && !stage->rewrite.entry_point && !stage->rewrite.measures_buffers;
    if (is_reported && !stage->rewrite.filtered) {
        rewrite_release(&stage->rewrite); /* the module holds this very code */
        return;
    }
    if (rewrite_adjusts_use(&stage->rewrite))
        adjust(batch, index);
    if (purpose == BATCH_TO_CREATE && !is_reported) {
        dump_rewrite(device, &stage->rewrite);
        report_rewrite(device, &stage->rewrite);
    }
    /* A rule may want the original for these values, where the module holds a rewrite. */
    if ((given->module || !rewrite_is_original(&stage->rewrite)) &&
        !substitute(batch, index, stage->rewrite.code, stage->rewrite.size))
        stage->reverted = revert(batch, index) || !given->module;
}

static void report_group(const struct pipeline_batch *batch, const VkGraphicsShaderGroupCreateInfoNV *group) {
    const struct device *device = device_for(batch);
    for (uint32_t i = 0; i < group->stageCount; i++) {
        struct shader chained;
        if (!open_chained(batch, &group->pStages[i], &chained))
            continue;
        struct rewrite skipped = shader_skip(&chained, IN_SHADER_GROUP);
        dump_rewrite(device, &skipped);
        report_rewrite(device, &skipped);
        shader_close(&chained);
    }
}

/* The first group has been reported with the pipeline's own stages. */
static void report_later_groups(const struct pipeline_batch *batch, uint32_t pipeline) {
    const VkGraphicsPipelineShaderGroupsCreateInfoNV *groups = shader_groups(batch, pipeline);
    for (uint32_t i = 1; groups && i < groups->groupCount; i++)
        report_group(batch, &groups->pGroups[i]);
}

static bool copy_infos(struct pipeline_batch *batch) {
    const char *given = batch->infos;
    size_t stage_count = 0;
    for (uint32_t i = 0; i < batch->count; i++)
        stage_count += pipeline_info_stages(given + i * batch->info_size).count;
    if (stage_count == 0)
        return false;
    batch->copied_infos = calloc(batch->count, batch->info_size);
    batch->copied_stages = calloc(stage_count, sizeof *batch->copied_stages);
    batch->stages = calloc(stage_count, sizeof *batch->stages);
    if (!batch->copied_infos || !batch->copied_stages || !batch->stages)
        return false;

    memcpy(batch->copied_infos, given, batch->count * batch->info_size);
    for (uint32_t pipeline = 0; pipeline < batch->count; pipeline++) {
        struct pipeline_stages stages = pipeline_info_stages(given + pipeline * batch->info_size);
        for (uint32_t position = 0; position < stages.count; position++) {
            batch->copied_stages[batch->stage_count] = stages.items[position];
            batch->stages[batch->stage_count++] =
                (struct batch_stage){.pipeline = pipeline, .position = position};
        }
    }
    return true;
}

void pipeline_batch_begin(struct pipeline_batch *batch, const struct configuration *configuration,
                          const void *infos, uint32_t count, const VkAllocationCallbacks *allocator,
                          enum batch_purpose purpose) {
    *batch = (struct pipeline_batch){.configuration = configuration,
                                     .allocator = allocator,
                                     .infos = infos,
                                     .info_size = count && infos ? pipeline_info_size(infos) : 0,
                                     .count = count};
    job_init(&batch->job, NULL);
    if (!batch->info_size || !copy_infos(batch))
        return;
    for (size_t i = 0; i < batch->stage_count; i++)
        rewrite_stage(batch, i, purpose);
    for (uint32_t i = 0; purpose == BATCH_TO_CREATE && i < count; i++)
        report_later_groups(batch, i);
}

void pipeline_batch_end(struct pipeline_batch *batch) {
    for (size_t i = 0; i < batch->stage_count; i++) {
        struct batch_stage *stage = &batch->stages[i];
        destroy_temporary(batch, stage);
        rewrite_release(&stage->rewrite);
        if (stage->shader == &stage->chained)
            shader_close(&stage->chained);
        else
            original_give_back(stage->shader);
    }
    job_finish(&batch->job);
    free(batch->stages);
    free(batch->copied_stages);
    free(batch->copied_infos);
}

/* The pipelines after a failure that asked for an early return were never tried. */
static uint32_t count_tried(const struct pipeline_batch *batch, const VkPipeline *pipelines) {
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!pipelines[i] &&
            pipeline_info_flags(copied_info(batch, i)) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            return i + 1;
    }
    return batch->count;
}

static bool may_not_compile(const struct pipeline_batch *batch, uint32_t pipeline) {
    return pipeline_info_flags(copied_info(batch, pipeline)) &
           VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
}

bool pipeline_batch_revert_failures(struct pipeline_batch *batch, VkResult result,
                                    const VkPipeline *pipelines) {
    /* A null pipeline is a failure whatever the result, since some drivers call theirs VK_INCOMPLETE. */
    if (batch->stage_count == 0 || result == VK_OPERATION_DEFERRED_KHR)
        return false;
    uint32_t tried = count_tried(batch, pipelines);
    /* A pipeline that was only not in the driver's cache is not to blame, if the result has another cause. */
    bool has_other_cause = result == VK_PIPELINE_COMPILE_REQUIRED;
    for (uint32_t i = 0; i < tried; i++)
        has_other_cause |= !pipelines[i] && !may_not_compile(batch, i);

    bool changed = false;
    for (size_t i = 0; i < batch->stage_count && batch->stages[i].pipeline < tried; i++) {
        struct batch_stage *stage = &batch->stages[i];
        bool is_rewritten = stage->temporary || stage->unadjusted.sType ||
                            (stage->shader && stage->shader != &stage->chained);
        if (!(is_rewritten || stage->lacks_original) || stage->reverted || pipelines[stage->pipeline] ||
            shader_groups(batch, stage->pipeline) ||
            (has_other_cause && may_not_compile(batch, stage->pipeline)))
            continue;
        if (stage->lacks_original)
            log_warn(&device_for(batch)->instance->settings.log,
                     "a pipeline failed, and the original of one of its shaders is no longer kept for a "
                     "second try; see whether it also fails with passes=none");
        else
            stage->reverted = revert(batch, i);
        changed |= stage->reverted;
    }
    return changed;
}

void pipeline_batch_note_created(const struct pipeline_batch *batch, const VkPipeline *pipelines) {
    for (size_t i = 0; i < batch->stage_count; i++) {
        const struct batch_stage *stage = &batch->stages[i];
        if (stage->reverted && pipelines[stage->pipeline])
            report_rejection(device_for(batch), stage->shader, &stage->rewrite);
        /* What a filter makes is good for one run, and an identifier stands for nothing but the code. */
        if (stage->has_alias && pipelines[stage->pipeline] && !stage->rewrite.filtered &&
            !rewrite_adjusts_use(&stage->rewrite))
            identifier_remember(batch->configuration->rewriter, stage->hash, &stage->use,
                                &batch->copied_stages[i]);
    }
}
