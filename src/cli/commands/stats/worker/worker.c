#include "cli/commands/stats/worker/worker.h"

#include "ab/fields.h"
#include "cli/commands/stats/worker/pipeline.h"
#include "cli/launch/launch.h"
#include "host/job_text.h"
#include "host/report.h"
#include "host/settings.h"
#include "os/clock.h"
#include "os/file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_EXECUTABLES = 16,
    REFLECTION_FUEL = 1 << 20,
};

struct task {
    const cJSON *request;
    struct file_contents file;
    struct shader_pipeline pipeline;
    struct buffer record;
};

static VkSpecializationInfo read_values(struct job *job, const cJSON *values) {
    uint32_t count = 0, most = (uint32_t)cJSON_GetArraySize(values) + 1;
    VkSpecializationMapEntry *entries = JOB_NEW(job, VkSpecializationMapEntry, most);
    uint64_t *bits = JOB_NEW(job, uint64_t, most);
    for (const cJSON *value = values ? values->child : NULL; value; value = value->next, count++) {
        double id = field_number(value, "id"), size = field_number(value, "size");
        char *end;
        bits[count] = strtoull(field_text(value, "bits"), &end, 0);
        if (id < 0 || id > UINT32_MAX || size < 1 || size > sizeof *bits || *end ||
            !*field_text(value, "bits"))
            job_fail(job, VKHONE_MALFORMED, "a specialization value needs an id, a size of 1 to 8, and bits");
        entries[count] = (VkSpecializationMapEntry){(uint32_t)id, count * sizeof *bits, (size_t)size};
    }
    return (VkSpecializationInfo){count, entries, count * sizeof *bits, bits};
}

static void read_shader(struct job *job, struct task *task) {
    struct shader_pipeline *pipeline = &task->pipeline;
    int error = file_read(field_text(task->request, "file"), SPV_MAX_BYTES, &task->file);
    if (error)
        job_fail(job, VKHONE_MALFORMED, "cannot read it: %s", error_text(error));
    pipeline->module = spv_open(job, task->file.bytes, task->file.size);
    entry_point_vector entries = entry_points_of(job, &pipeline->module);
    for (uint32_t i = 0; i < entries.count; i++)
        if (entries.items[i].stage == field_number(task->request, "stage") &&
            field_is(task->request, "entry_point", entries.items[i].name))
            pipeline->entry = entries.items[i];
    if (!pipeline->entry.name)
        job_fail(job, VKHONE_MALFORMED, "it has changed meanwhile");
    pipeline->values = read_values(job, cJSON_GetObjectItem(task->request, "specialization"));
    job->fuel = REFLECTION_FUEL;
    pipeline->interface = shader_interface_of(job, &pipeline->module, &pipeline->entry, &pipeline->values);
}

/* As text, because a JSON reader would round a 64-bit number. */
static const char *statistic_text(struct job *job, const VkPipelineExecutableStatisticKHR *statistic) {
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        return statistic->value.b32 ? "1" : "0";
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        return job_printf(job, "%" PRId64, statistic->value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR:
        return isfinite(statistic->value.f64) ? job_printf(job, "%.15g", statistic->value.f64) : "null";
    default:
        return job_printf(job, "%" PRIu64, statistic->value.u64);
    }
}

/* Finds the first executable with the shader's stage. A driver may have merged other stages into it. */
static bool find_executable(const struct shader_pipeline *pipeline, uint32_t *index) {
    const struct compiler *compiler = pipeline->compiler;
    VkPipelineInfoKHR info = {STRUCTURE(PIPELINE_INFO_KHR), .pipeline = pipeline->handle};
    VkPipelineExecutablePropertiesKHR executables[MAX_EXECUTABLES];
    uint32_t count = MAX_EXECUTABLES;
    for (uint32_t i = 0; i < count; i++)
        executables[i] = (VkPipelineExecutablePropertiesKHR){STRUCTURE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
    if (VULKAN(compiler, vkGetPipelineExecutablePropertiesKHR)(compiler->device, &info, &count, executables) <
        VK_SUCCESS)
        return false;
    for (*index = 0; *index < count; ++*index)
        if (executables[*index].stages & pipeline->entry.stage)
            return true;
    *index = 0;
    return count && pipeline->stage_count == 1;
}

static void record_statistics(struct job *job, const struct shader_pipeline *pipeline,
                              struct buffer *record) {
    const struct compiler *compiler = pipeline->compiler;
    VkPipelineExecutableInfoKHR info = {STRUCTURE(PIPELINE_EXECUTABLE_INFO_KHR),
                                        .pipeline = pipeline->handle};
    if (!find_executable(pipeline, &info.executableIndex))
        job_fail(job, VKHONE_UNSUPPORTED, "the driver gives no statistics for it");
    PFN_vkGetPipelineExecutableStatisticsKHR ask = VULKAN(compiler, vkGetPipelineExecutableStatisticsKHR);
    uint32_t count = 0;
    require_success(job, ask(compiler->device, &info, &count, NULL), "the driver gives no statistics for it");
    VkPipelineExecutableStatisticKHR *statistics = JOB_NEW(job, VkPipelineExecutableStatisticKHR, count + 1);
    for (uint32_t i = 0; i < count; i++)
        statistics[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    require_success(job, ask(compiler->device, &info, &count, statistics),
                    "the driver gives no statistics for it");
    record_begin_array(record, "statistics");
    for (uint32_t i = 0; i < count; i++) {
        record_begin_object(record, NULL);
        record_string(record, "name", statistics[i].name);
        record_string(record, "value", statistic_text(job, &statistics[i]));
        record_end_object(record);
    }
    record_end_array(record);
}

static void compile(struct job *job, void *context) {
    struct task *task = context;
    read_shader(job, task);
    pipeline_prepare(job, &task->pipeline);
    struct buffer mark = record_begin("compiling");
    launch_send_record(&mark);
    uint64_t start = clock_processor_nanoseconds();
    pipeline_compile(job, &task->pipeline);
    record_number(&task->record, "nanoseconds", clock_processor_nanoseconds() - start);
    if (task->pipeline.compiler->has_statistics)
        record_statistics(job, &task->pipeline, &task->record);
}

static void run_task(const struct compiler *compiler, const cJSON *request) {
    struct task task = {
        .request = request, .pipeline.compiler = compiler, .record = record_begin("compiled")};
    struct job job;
    job_init(&job, NULL);
    if (!job_try(&job, compile, &task))
        record_string(&task.record, "error", job.reason);
    pipeline_destroy(&task.pipeline); /* first, since a crash in it is this shader's */
    launch_send_record(&task.record);
    free(task.file.bytes);
    job_finish(&job);
}

struct opening {
    struct compiler compiler;
    struct compiler_request request;
};

static void open_compiler(struct job *job, void *context) {
    struct opening *opening = context;
    compiler_open(job, &opening->compiler, &opening->request);
}

void worker_run(struct job *job, const char *batch_path) {
    struct file_contents text;
    (void)file_read(batch_path, SPV_MAX_BYTES, &text);
    cJSON *batch = cJSON_Parse(text.bytes);
    free(text.bytes);
    struct opening opening = {.request = {field_text(batch, "device"), field_text(batch, "application"),
                                          field_text(batch, "engine")}};
    struct buffer record = record_begin("compiler");
    bool is_open = job_try(job, open_compiler, &opening);
    if (!is_open)
        record_string(&record, "error", job->reason);
    record_string(&record, "name", opening.compiler.properties.deviceName);
    record_string(&record, "driver", opening.compiler.driver_info);
    record_bool(&record, "has_statistics", opening.compiler.has_statistics);
    launch_send_record(&record);
    if (is_open) {
        const cJSON *request;
        cJSON_ArrayForEach(request, cJSON_GetObjectItem(batch, "shaders"))
            run_task(&opening.compiler, request);
        compiler_close(&opening.compiler);
    }
    cJSON_Delete(batch);
}
