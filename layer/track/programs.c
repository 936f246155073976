#include "track/programs.h"

#include "core/support/chain.h"
#include "host/job_text.h"
#include "os/strings.h"
#include "rewrite/shader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROGRAMS = 1 << 17
};

static const struct stage_label stage_labels[] = {
    {VK_SHADER_STAGE_VERTEX_BIT, "vertex", "graphics"},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, "tessellation_control", "graphics"},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, "tessellation_evaluation", "graphics"},
    {VK_SHADER_STAGE_GEOMETRY_BIT, "geometry", "graphics"},
    {VK_SHADER_STAGE_TASK_BIT_EXT, "task", "graphics"},
    {VK_SHADER_STAGE_MESH_BIT_EXT, "mesh", "graphics"},
    {VK_SHADER_STAGE_FRAGMENT_BIT, "fragment", "graphics"},
    {VK_SHADER_STAGE_COMPUTE_BIT, "compute", "compute"},
    {VK_SHADER_STAGE_RAYGEN_BIT_KHR, "ray_generation", "ray_tracing"},
    {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, "intersection", "ray_tracing"},
    {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, "any_hit", "ray_tracing"},
    {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "closest_hit", "ray_tracing"},
    {VK_SHADER_STAGE_MISS_BIT_KHR, "miss", "ray_tracing"},
    {VK_SHADER_STAGE_CALLABLE_BIT_KHR, "callable", "ray_tracing"},
    {0, "other", "graphics"},
};

const struct stage_label *stage_label(VkShaderStageFlagBits stage) {
    const struct stage_label *row = stage_labels;
    while (row->stage && row->stage != stage)
        row++;
    return row;
}

const char *debug_name_copy(struct job *job, struct tracker *tracker, char *const *name) {
    mutex_lock(&tracker->lock);
    char *copy = *name ? string_copy(*name) : NULL;
    mutex_unlock(&tracker->lock);
    return copy ? job_adopt_string(job, copy) : NULL;
}

struct program_stage stage_describe(struct job *job, VkShaderStageFlagBits stage, struct hash shader,
                                    const char *entry_point, const VkSpecializationInfo *values) {
    struct buffer text = {0};
    for (uint32_t i = 0; values && i < values->mapEntryCount; i++) {
        vkhone_spec_value value;
        (void)specialization_read(values, i, &value);
        buffer_printf(&text, "%" PRIu32 "=%" PRIu64 " ", value.id, value.bits);
    }
    const char *listed = text.length || text.failed ? job_adopt_string(job, buffer_take(&text)) : "";
    if (!entry_point)
        entry_point = "";
    struct hash use = hash_extend_string(hash_bytes(listed, strlen(listed)), entry_point);
    return (struct program_stage){.stage = stage,
                                  .shader = shader,
                                  .use = use,
                                  .values = listed,
                                  .entry_point = entry_point,
                                  .source = ""};
}

bool stage_requires_subgroup_size(const void *info) {
    return chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
}

static int in_pipeline_order(const void *left, const void *right) {
    const struct program_stage *a = left;
    const struct program_stage *b = right;
    if (a->stage != b->stage)
        return stage_label(a->stage) < stage_label(b->stage) ? -1 : 1;
    int order = memcmp(&a->shader, &b->shader, sizeof a->shader);
    return order ? order : memcmp(&a->use, &b->use, sizeof a->use);
}

static const char *keep_text(char **room, const char *text) {
    size_t size = strlen(text) + 1;
    const char *kept = memcpy(*room, text, size);
    *room += size;
    return kept;
}

/* One block holds the program, what the observers keep, its stages and their text. */
static struct program *program_create(const struct tracker *tracker, struct hash key,
                                      const struct program_stage *stages, uint32_t count) {
    size_t before_stages = (tracker->program_size + sizeof *stages - 1) / sizeof *stages;
    size_t size = (before_stages + count) * sizeof *stages;
    for (uint32_t i = 0; i < count; i++)
        size +=
            strlen(stages[i].values) + 1 + strlen(stages[i].entry_point) + 1 + strlen(stages[i].source) + 1;
    struct program *program = calloc(1, size);
    if (!program)
        return NULL;
    struct program_stage *kept = (struct program_stage *)program + before_stages;
    *program = (struct program){.key = key, .stage_count = count, .stages = kept};
    char *text = (char *)&kept[count];
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = stages[i];
        kept[i].name = NULL;
        kept[i].values = keep_text(&text, stages[i].values);
        kept[i].entry_point = keep_text(&text, stages[i].entry_point);
        kept[i].source = keep_text(&text, stages[i].source);
    }
    return program;
}

void program_sort_stages(struct program_stage *stages, uint32_t count) {
    qsort(stages, count, sizeof *stages, in_pipeline_order);
}

struct program *program_intern(struct tracker *tracker, struct program_stage *stages, uint32_t count) {
    program_sort_stages(stages, count);
    struct hash key = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct hash parts[] = {{.low = stages[i].stage}, stages[i].shader, stages[i].use};
        key = hash_extend(key, parts, sizeof parts);
    }

    struct handle_map *programs = &tracker->programs;
    mutex_lock(&tracker->lock);
    struct program *program = handle_map_find(programs, key.low);
    if (!program && programs->count < MAX_PROGRAMS) {
        program = program_create(tracker, key, stages, count);
        if (program && !handle_map_add(programs, key.low, program)) {
            free(program);
            program = NULL;
        }
    }
    mutex_unlock(&tracker->lock);
    return program;
}
