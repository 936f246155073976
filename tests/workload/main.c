/* vkhone-workload: a headless Vulkan application that runs compute kernels and prints what they computed. */
#include "gpu.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char usage[] =
    "usage: vkhone-workload [OPTION]... [KERNEL | FILE.spv]...\n"
    "       vkhone-workload dispatch FILE.spv [ID=VALUE]...\n"
    "\n"
    "Runs compute kernels, by default all the bundled ones, on a buffer of 2^23 words that starts as\n"
    "data[i] = i (set 0, binding 0). Prints a line \"NAME sum CHECKSUM\" for each. The kernel\n"
    "combiner is dispatched three times over, with other push constants each time.\n"
    "\n"
    "  --groups N       workgroups in a dispatch (default: 4096 on a GPU, 8 on a CPU)\n"
    "  --repeats N      dispatches of each kernel, each recorded and submitted anew (default: 5)\n"
    "  --spec ID=VALUE  a 32-bit specialization value\n"
    "  --times          add \"create MS gpu MS\": pipeline creation time and median GPU time\n"
    "  --cpu            use a CPU device even where there is a GPU\n"
    "  --list           print the names of the bundled kernels\n"
    "\n"
    "`dispatch` runs one workgroup on a CPU device with a buffer of 1024 words, and prints them in hex.\n";

enum {
    KERNEL_WORDS = 1 << 23,
    DISPATCH_WORDS = 1024,
    GPU_GROUPS = 4096,
    CPU_GROUPS = 8,
    MAX_GROUPS = 16384, /* with more, the bundled kernels would overwrite their inputs */
    MAX_REPEATS = 1 << 20,
    MAX_SPEC_VALUES = 64,
};

struct kernel {
    const char *name;
    const uint32_t *code;
    size_t size;
};

#include "bundled_kernels.inc"
enum {
    BUNDLED_COUNT = sizeof bundled_kernels / sizeof *bundled_kernels
};

/* The push constants of the kernel "combiner". */
struct material {
    uint32_t frame, width, stage_count;
    uint32_t stages[4]; /* a hexadecimal digit each for the operation and its three sources */
};

static const struct material materials[] = {
    {.width = 640, .stage_count = 2, .stages = {0x0417, 0x1650}},
    {.width = 640, .stage_count = 3, .stages = {0x0641, 0x2640, 0x3460}},
    {.width = 320, .stage_count = 4, .stages = {0x1417, 0x0630, 0x1540, 0x2660}},
};

struct options {
    uint32_t groups, repeats;
    bool times, cpu_only;
    VkSpecializationInfo specialization;
    VkSpecializationMapEntry spec_entries[MAX_SPEC_VALUES];
    uint32_t spec_values[MAX_SPEC_VALUES];
};

struct workload {
    struct gpu gpu;
    struct gpu_buffer input, data, output;
    struct gpu_binding binding;
    VkQueryPool timestamps;
};

static _Noreturn void reject(const char *argument) {
    fprintf(stderr, "vkhone-workload: bad argument '%s'\n%s", argument, usage);
    exit(GPU_EXIT_FAILED);
}

static uint32_t parse_count(const char *text, uint32_t most) {
    char *end;
    unsigned long count = strtoul(text, &end, 0);
    if (*end || count < 1 || count > most)
        reject(text);
    return (uint32_t)count;
}

static void add_spec_value(struct options *options, const char *text) {
    uint32_t index = options->specialization.mapEntryCount;
    char *equals;
    uint32_t id = (uint32_t)strtoul(text, &equals, 0);
    if (equals == text || *equals != '=' || index == MAX_SPEC_VALUES)
        reject(text);
    char *end;
    options->spec_values[index] = (uint32_t)strtoull(equals + 1, &end, 0);
    if (end == equals + 1 || *end)
        reject(text);
    options->spec_entries[index] = (VkSpecializationMapEntry){id, index * sizeof(uint32_t), sizeof(uint32_t)};
    options->specialization = (VkSpecializationInfo){index + 1, options->spec_entries,
                                                     (index + 1) * sizeof(uint32_t), options->spec_values};
}

static const VkSpecializationInfo *specialization_of(const struct options *options) {
    return options->specialization.mapEntryCount ? &options->specialization : NULL;
}

static void parse_options(struct options *options, int argc, char **argv) {
    static const struct option known[] = {
        {"groups", required_argument, NULL, 'g'}, {"repeats", required_argument, NULL, 'r'},
        {"spec", required_argument, NULL, 's'},   {"times", no_argument, NULL, 't'},
        {"cpu", no_argument, NULL, 'c'},          {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (option) {
        case 'g':
            options->groups = parse_count(optarg, MAX_GROUPS);
            break;
        case 'r':
            options->repeats = parse_count(optarg, MAX_REPEATS);
            break;
        case 's':
            add_spec_value(options, optarg);
            break;
        case 't':
            options->times = true;
            break;
        case 'c':
            options->cpu_only = true;
            break;
        case 'l':
            for (size_t i = 0; i < BUNDLED_COUNT; i++)
                puts(bundled_kernels[i].name);
            exit(0);
        case 'h':
            fputs(usage, stdout);
            exit(0);
        default:
            reject(argv[optind - 1]);
        }
    }
}

static void fill_with_indices(uint32_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        words[i] = i;
}

static void bind(VkCommandBuffer commands, VkPipeline pipeline, const struct gpu_binding *binding) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, binding->layout, 0, 1, &binding->set, 0,
                            NULL);
}

static void dispatch_once(const char *path, const struct options *options) {
    size_t size;
    uint32_t *code = gpu_read_spirv(path, &size);
    struct gpu gpu;
    gpu_open(&gpu, &(struct gpu_options){.application = "vkhone-workload", .cpu_only = true, .robust = true});
    struct gpu_buffer data = gpu_create_buffer(&gpu, DISPATCH_WORDS, true);
    fill_with_indices(data.words, DISPATCH_WORDS);
    struct gpu_binding binding = gpu_create_binding(&gpu, data.buffer);
    VkPipeline pipeline =
        gpu_create_compute_pipeline(&gpu, binding.layout, code, size, specialization_of(options));

    VkCommandBuffer commands = gpu_begin(&gpu);
    bind(commands, pipeline, &binding);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_barrier(commands);
    gpu_finish(&gpu, commands);
    for (int i = 0; i < DISPATCH_WORDS; i++)
        printf("%08x%c", data.words[i], i + 1 < DISPATCH_WORDS ? ' ' : '\n');

    vkDestroyPipeline(gpu.device, pipeline, NULL);
    gpu_destroy_binding(&gpu, &binding);
    gpu_destroy_buffer(&gpu, &data);
    gpu_close(&gpu);
    free(code);
}

static void open_workload(struct workload *workload, const struct options *options) {
    struct gpu *gpu = &workload->gpu;
    gpu_open(gpu, &(struct gpu_options){.application = "vkhone-workload", .cpu_only = options->cpu_only});
    fprintf(stderr, "device: %s\n", gpu->properties.deviceName);
    workload->input = gpu_create_buffer(gpu, KERNEL_WORDS, true);
    workload->data = gpu_create_buffer(gpu, KERNEL_WORDS, false);
    workload->output = gpu_create_buffer(gpu, KERNEL_WORDS, true);
    fill_with_indices(workload->input.words, KERNEL_WORDS);
    workload->binding = gpu_create_binding(gpu, workload->data.buffer);
    VkQueryPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = 2};
    GPU_CHECK(vkCreateQueryPool(gpu->device, &pool, NULL, &workload->timestamps));
}

static void close_workload(struct workload *workload) {
    struct gpu *gpu = &workload->gpu;
    vkDestroyQueryPool(gpu->device, workload->timestamps, NULL);
    gpu_destroy_binding(gpu, &workload->binding);
    gpu_destroy_buffer(gpu, &workload->input);
    gpu_destroy_buffer(gpu, &workload->data);
    gpu_destroy_buffer(gpu, &workload->output);
    gpu_close(gpu);
}

static void copy_buffer(VkCommandBuffer commands, const struct gpu_buffer *from,
                        const struct gpu_buffer *to) {
    vkCmdCopyBuffer(commands, from->buffer, to->buffer, 1,
                    &(VkBufferCopy){.size = KERNEL_WORDS * sizeof(uint32_t)});
    gpu_barrier(commands);
}

/* What one submission runs. */
struct frame {
    VkPipeline pipeline;
    uint32_t groups, number;
    bool has_materials;
};

static void record_dispatches(VkCommandBuffer commands, VkPipelineLayout layout, const struct frame *frame) {
    size_t count = frame->has_materials ? sizeof materials / sizeof *materials : 1;
    for (size_t i = 0; i < count; i++) {
        struct material material = materials[i];
        material.frame = frame->number;
        if (i)
            gpu_barrier(commands);
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof material, &material);
        vkCmdDispatch(commands, frame->groups, 1, 1);
    }
}

/* Runs the frame on fresh input, and returns its GPU time in milliseconds. */
static double time_frame(const struct workload *workload, const struct frame *frame) {
    const struct gpu *gpu = &workload->gpu;
    VkCommandBuffer commands = gpu_begin(gpu);
    vkCmdResetQueryPool(commands, workload->timestamps, 0, 2);
    copy_buffer(commands, &workload->input, &workload->data);
    bind(commands, frame->pipeline, &workload->binding);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, workload->timestamps, 0);
    record_dispatches(commands, workload->binding.layout, frame);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, workload->timestamps, 1);
    gpu_barrier(commands);
    gpu_finish(gpu, commands);

    uint64_t ticks[2];
    GPU_CHECK(vkGetQueryPoolResults(gpu->device, workload->timestamps, 0, 2, sizeof ticks, ticks,
                                    sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    return (double)(ticks[1] - ticks[0]) * gpu->properties.limits.timestampPeriod / 1e6;
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_time(const struct workload *workload, const struct kernel *kernel, VkPipeline pipeline,
                          const struct options *options) {
    static double times[MAX_REPEATS];
    bool is_cpu = workload->gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    uint32_t default_groups = is_cpu ? CPU_GROUPS : GPU_GROUPS;
    struct frame frame = {.pipeline = pipeline,
                          .groups = options->groups ? options->groups : default_groups,
                          .has_materials = kernel->code == combiner};
    for (; frame.number < options->repeats; frame.number++)
        times[frame.number] = time_frame(workload, &frame);
    qsort(times, options->repeats, sizeof *times, by_value);
    return times[options->repeats / 2];
}

static uint32_t checksum_data(const struct workload *workload) {
    const uint32_t fnv_prime = 16777619;
    VkCommandBuffer commands = gpu_begin(&workload->gpu);
    copy_buffer(commands, &workload->data, &workload->output);
    gpu_finish(&workload->gpu, commands);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < KERNEL_WORDS; i++)
        sum = (sum ^ workload->output.words[i]) * fnv_prime;
    return sum;
}

static double now_in_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void run_kernel(const struct workload *workload, const struct kernel *kernel,
                       const struct options *options) {
    const struct gpu *gpu = &workload->gpu;
    double start = now_in_milliseconds();
    VkPipeline pipeline = gpu_create_compute_pipeline(gpu, workload->binding.layout, kernel->code,
                                                      kernel->size, specialization_of(options));
    double creation_time = now_in_milliseconds() - start;
    gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, kernel->name);

    double gpu_time = median_time(workload, kernel, pipeline, options);
    printf("%s sum %08x", kernel->name, checksum_data(workload));
    if (options->times)
        printf(" create %.3f gpu %.4f", creation_time, gpu_time);
    putchar('\n');
    fflush(stdout);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
}

static void run_named(const struct workload *workload, const char *name, const struct options *options) {
    for (size_t i = 0; i < BUNDLED_COUNT; i++)
        if (strcmp(name, bundled_kernels[i].name) == 0) {
            run_kernel(workload, &bundled_kernels[i], options);
            return;
        }
    size_t size;
    uint32_t *code = gpu_read_spirv(name, &size);
    run_kernel(workload, &(struct kernel){name, code, size}, options);
    free(code);
}

int main(int argc, char **argv) {
    struct options options = {.repeats = 5};
    if (argc >= 2 && strcmp(argv[1], "dispatch") == 0) {
        if (argc == 2)
            reject(argv[1]);
        for (int i = 3; i < argc; i++)
            add_spec_value(&options, argv[i]);
        dispatch_once(argv[2], &options);
        return 0;
    }

    parse_options(&options, argc, argv);
    struct workload workload;
    open_workload(&workload, &options);
    for (int i = optind; i < argc; i++)
        run_named(&workload, argv[i], &options);
    for (size_t i = 0; optind == argc && i < BUNDLED_COUNT; i++)
        run_kernel(&workload, &bundled_kernels[i], &options);
    close_workload(&workload);
    return 0;
}
