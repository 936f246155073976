#include "rewrite/pipeline_batch.h"

#include "core/records.h"
#include "core/support/chain.h"
#include "core/support/pipeline_info.h"
#include "rewrite/modules.h"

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

static void destroy_temporary(const struct pipeline_batch *batch, const struct batch_stage *stage) {
    if (stage->temporary)
        batch->device->next.DestroyShaderModule(batch->device->handle, stage->temporary, batch->allocator);
}

static bool substitute(struct pipeline_batch *batch, size_t index, const void *code, size_t size) {
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkShaderModule module = VK_NULL_HANDLE;
    if (batch->device->next.CreateShaderModule(batch->device->handle, &info, batch->allocator, &module) !=
        VK_SUCCESS)
        return false;
    struct batch_stage *stage = &batch->stages[index];
    destroy_temporary(batch, stage);
    stage->temporary = module;

    VkPipelineShaderStageCreateInfo *sent = &batch->copied_stages[index];
    sent->module = module;
    /* Where it costs nothing, spare the driver from having to know which of the two wins. */
    const VkBaseInStructure *first = sent->pNext;
    if (first && first->sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)
        sent->pNext = first->pNext;
    pipeline_info_set_stages(copied_info(batch, stage->pipeline), sent - stage->position);
    batch->infos = batch->copied_infos;
    return true;
}

static const struct shader *find_shader(struct device *device, const VkPipelineShaderStageCreateInfo *given,
                                        struct shader *chained) {
    if (given->module)
        return module_shader(device, given->module);
    const VkShaderModuleCreateInfo *info = chain_find(given, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (!info || !info->pCode)
        return NULL;
    shader_open(chained, device, info->pCode, info->codeSize);
    return chained;
}

static void rewrite_stage(struct pipeline_batch *batch, size_t index, enum batch_purpose purpose) {
    struct device *device = batch->device;
    struct batch_stage *stage = &batch->stages[index];
    const VkPipelineShaderStageCreateInfo *given = &batch->copied_stages[index];
    const struct shader *shader = stage->shader = find_shader(device, given, &stage->chained);
    if (!shader)
        return;
    bool grouped = shader_groups(batch, stage->pipeline);
    bool specialize = shader->specializable && !device->uses_module_identifiers && !grouped;
    if (given->module && !specialize)
        return;

    const struct shader_use use = {given->pName, given->stage, given->pSpecializationInfo};
    stage->rewrite = grouped ? shader_skip(shader, IN_SHADER_GROUP)
                             : shader_rewrite(shader, device, specialize ? &use : NULL);
    if (given->module && !stage->rewrite.entry_point) {
        rewrite_release(&stage->rewrite); /* the module holds this very code */
        return;
    }
    if (purpose == BATCH_TO_CREATE) {
        dump_rewrite(device, &stage->rewrite);
        report_rewrite(device, &stage->rewrite);
    }
    if (!rewrite_is_original(&stage->rewrite) &&
        !substitute(batch, index, stage->rewrite.code, stage->rewrite.size))
        stage->reverted = !given->module || substitute(batch, index, shader->code, shader->size);
}

static void report_group(struct device *device, const VkGraphicsShaderGroupCreateInfoNV *group) {
    for (uint32_t i = 0; i < group->stageCount; i++) {
        struct shader chained;
        if (find_shader(device, &group->pStages[i], &chained) != &chained)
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
        report_group(batch->device, &groups->pGroups[i]);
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

void pipeline_batch_begin(struct pipeline_batch *batch, struct device *device, const void *infos,
                          uint32_t count, const VkAllocationCallbacks *allocator,
                          enum batch_purpose purpose) {
    *batch = (struct pipeline_batch){.device = device,
                                     .allocator = allocator,
                                     .infos = infos,
                                     .info_size = count && infos ? pipeline_info_size(infos) : 0,
                                     .count = count};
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
    }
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
    /* Of several failures a driver returns any one, so VK_PIPELINE_COMPILE_REQUIRED may hide an error. */
    if (batch->stage_count == 0 || (result >= VK_SUCCESS && result != VK_PIPELINE_COMPILE_REQUIRED))
        return false;
    uint32_t tried = count_tried(batch, pipelines);
    /* A pipeline that was only not in the driver's cache is not to blame, if the result has another cause. */
    bool has_other_cause = result == VK_PIPELINE_COMPILE_REQUIRED;
    for (uint32_t i = 0; i < tried; i++)
        has_other_cause |= !pipelines[i] && !may_not_compile(batch, i);

    bool changed = false;
    for (size_t i = 0; i < batch->stage_count && batch->stages[i].pipeline < tried; i++) {
        struct batch_stage *stage = &batch->stages[i];
        bool is_rewritten = stage->temporary || (stage->shader && stage->shader != &stage->chained);
        if (!is_rewritten || stage->reverted || pipelines[stage->pipeline] ||
            shader_groups(batch, stage->pipeline) ||
            (has_other_cause && may_not_compile(batch, stage->pipeline)))
            continue;
        stage->reverted = substitute(batch, i, stage->shader->code, stage->shader->size);
        changed |= stage->reverted;
    }
    return changed;
}

void pipeline_batch_report_reverted(const struct pipeline_batch *batch, const VkPipeline *pipelines) {
    for (size_t i = 0; i < batch->stage_count; i++) {
        const struct batch_stage *stage = &batch->stages[i];
        if (stage->reverted && pipelines[stage->pipeline])
            report_rejection(batch->device, stage->shader, &stage->rewrite);
    }
}
