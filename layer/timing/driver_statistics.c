#include "timing/driver_statistics.h"

#include "core/support/chain.h"
#include "core/support/pipeline_info.h"
#include "track/pipelines.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_EXECUTABLES = 16,
    MAX_STATISTICS = 64,
};

/* Too large for the stack of an application's thread. */
struct answers {
    VkPipelineExecutablePropertiesKHR executables[MAX_EXECUTABLES];
    VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS];
};

bool driver_statistics_enable(struct device_request *request) {
    static const struct device_feature_group group = {
        .count = 1,
        .core_version = UINT32_MAX,
        .extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
        .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
                offsetof(VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR, pipelineExecutableInfo)},
        .core = {.type = VK_STRUCTURE_TYPE_MAX_ENUM},
    };
    uint32_t missing = 0;
    (void)device_request_enable(request, &group, &missing);
    return !missing;
}

static void ask_to_capture(struct job *job, void *context) {
    struct pipeline_call *call = context;
    size_t size = pipeline_info_size(call->infos);
    char *infos = job_copy(job, call->infos, call->count, size);
    for (char *info = infos; info < infos + call->count * size; info += size)
        if (!chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR)) /* its flags are settled */
            pipeline_info_set_flags(
                job, info, pipeline_info_flags(info) | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
    call->infos = infos;
}

VkResult driver_statistics_create_pipelines(void *state, struct pipeline_call call) {
    struct timing *timing = state;
    struct job job;
    job_init(&job, NULL);
    if (timing->has_statistics && call.count && track_follows(&call))
        (void)job_try(&job, ask_to_capture, &call);
    VkResult result = pipeline_call_down(call);
    job_finish(&job);
    return result;
}

static void record_value(struct buffer *record, const VkPipelineExecutableStatisticKHR *statistic) {
    char text[32];
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        snprintf(text, sizeof text, "%s", statistic->value.b32 ? "true" : "false");
        break;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        snprintf(text, sizeof text, "%" PRId64, statistic->value.i64);
        break;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR:
        snprintf(text, sizeof text, "%g", statistic->value.f64);
        break;
    default:
        snprintf(text, sizeof text, "%" PRIu64, statistic->value.u64);
    }
    record_string(record, "value", text);
}

/* Returns how many there are. */
static uint32_t ask_statistics(struct timing *timing, VkPipeline pipeline, uint32_t executable,
                               struct answers *answers) {
    const VkPipelineExecutableInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                              .pipeline = pipeline,
                                              .executableIndex = executable};
    uint32_t count = MAX_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        answers->statistics[i] =
            (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    VkResult result = timing->next.GetPipelineExecutableStatisticsKHR(timing->device->handle, &info, &count,
                                                                      answers->statistics);
    return result < VK_SUCCESS ? 0 : count;
}

void driver_statistics_write(struct timing *timing, const struct program *program, enum variant variant,
                             VkPipeline pipeline) {
    struct answers *answers = calloc(1, sizeof *answers);
    if (!answers)
        return;
    const VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    uint32_t executable_count = MAX_EXECUTABLES;
    for (uint32_t i = 0; i < executable_count; i++)
        answers->executables[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
    if (timing->next.GetPipelineExecutablePropertiesKHR(timing->device->handle, &info, &executable_count,
                                                        answers->executables) < VK_SUCCESS)
        executable_count = 0;

    for (uint32_t executable = 0; executable < executable_count; executable++) {
        uint32_t count = ask_statistics(timing, pipeline, executable, answers);
        for (uint32_t i = 0; i < count; i++) {
            struct buffer record = program_begin_record("statistic", program, variant);
            record_string(&record, "executable", answers->executables[executable].name);
            record_string(&record, "name", answers->statistics[i].name);
            record_value(&record, &answers->statistics[i]);
            results_write_record(&timing->results, &record);
        }
    }
    free(answers);
}
