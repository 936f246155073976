#include "timing/creations.h"

#include "core/support/pipeline_info.h"
#include "timing/driver_statistics.h"

/* Returns false if the creation is only summed. */
static bool announce(struct timing *timing, struct program *program, const struct program_stage *stages,
                     enum variant variant, uint64_t nanoseconds) {
    mutex_lock(&timing->lock);
    bool is_told = results_add_creation(&timing->results, program, variant, nanoseconds);
    mutex_unlock(&timing->lock);
    if (is_told)
        results_announce(&timing->results, program, stages, variant, nanoseconds);
    return is_told;
}

static struct twin twin_if_any(const struct timing *timing, struct object *object) {
    return timing->variants ? *twin_of(timing->variants, object) : (struct twin){0};
}

static void announce_variant(struct timing *timing, const struct created_pipeline *created,
                             enum variant variant, VkPipeline pipeline, uint64_t nanoseconds) {
    bool is_told = announce(timing, created->object->program, created->stages, variant, nanoseconds);
    if (is_told && timing->has_statistics &&
        pipeline_info_flags(created->info) & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR)
        driver_statistics_write(timing, created->object->program, variant, pipeline);
}

void announce_pipeline(void *context, const struct created_pipeline *created) {
    if (pipeline_info_is_library(created->info))
        return;
    announce_variant(context, created, VARIANT_MAIN, created->handle, created->object->creation_nanoseconds);
    struct twin twin = twin_if_any(context, created->object);
    if (twin.handle)
        announce_variant(context, created, VARIANT_TWIN, (VkPipeline)twin.handle, twin.creation_nanoseconds);
}

void announce_shader_set(void *context, const struct shader_set *set) {
    uint64_t nanoseconds[VARIANT_COUNT] = {0};
    bool has_twins = false;
    for (uint32_t i = 0; i < set->program->stage_count; i++) {
        struct twin twin = twin_if_any(context, set->members[i]);
        has_twins |= twin.handle != 0;
        nanoseconds[VARIANT_MAIN] += set->members[i]->creation_nanoseconds;
        nanoseconds[VARIANT_TWIN] += twin.creation_nanoseconds;
    }
    announce(context, set->program, set->stages, VARIANT_MAIN, nanoseconds[VARIANT_MAIN]);
    if (has_twins)
        announce(context, set->program, set->stages, VARIANT_TWIN, nanoseconds[VARIANT_TWIN]);
}

void announce_name(void *context, struct program *program, const char *name) {
    struct timing *timing = context;
    mutex_lock(&timing->lock);
    bool is_told = results_add_naming(&timing->results, program);
    mutex_unlock(&timing->lock);
    if (!is_told)
        return;
    struct buffer record = program_begin_record("name", program, VARIANT_MAIN);
    record_string(&record, "name", name);
    results_write_record(&timing->results, &record);
}
