/*
 * vkhone_many COUNT FIRST keep|drop FILE...: a Vulkan application that creates COUNT different modules from
 * the files, numbered from FIRST, on the test driver. It prints what that cost, as JSON.
 */
#include "layer/driver.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    GENERATOR_WORD = 2, /* of a module's header: it changes the hash, and nothing else */
    FIRST_FILE_ARGUMENT = 4,
};

static void require(bool holds, const char *what) {
    if (!holds) {
        (void)fprintf(stderr, "vkhone_many: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static double thread_microseconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec / 1e3;
}

static long resident_bytes(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file), "cannot read /proc/self/statm");
    (void)fclose(file);
    return strtol(line + strcspn(line, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}

static VkDevice open_device(VkInstance *instance) {
    const VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    require(vkCreateInstance(&instance_info, NULL, instance) == VK_SUCCESS, "no instance");
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    require(vkEnumeratePhysicalDevices(*instance, &(uint32_t){1}, &physical) >= VK_SUCCESS, "no driver");
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
    VkDevice device = VK_NULL_HANDLE;
    require(vkCreateDevice(physical, &info, NULL, &device) == VK_SUCCESS, "no device");
    return device;
}

/* Returns the processor time of the call. */
static double create_module(VkDevice device, struct test_file file, size_t number, VkShaderModule *module) {
    uint32_t *words = file.bytes;
    words[GENERATOR_WORD] = (uint32_t)number;
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = file.size, .pCode = words};
    double start = thread_microseconds();
    require(vkCreateShaderModule(device, &info, NULL, module) == VK_SUCCESS, "no module");
    return thread_microseconds() - start;
}

int main(int argc, char **argv) {
    require(argc > FIRST_FILE_ARGUMENT, "usage: vkhone_many COUNT FIRST keep|drop FILE...");
    size_t count = strtoul(argv[1], NULL, 10), first = strtoul(argv[2], NULL, 10);
    size_t file_count = (size_t)argc - FIRST_FILE_ARGUMENT;
    bool keeps = strcmp(argv[3], "keep") == 0;
    struct test_file *files = calloc(file_count, sizeof *files);
    VkShaderModule *modules = calloc(count, sizeof *modules);
    require(files && modules, "out of memory");
    for (size_t i = 0; i < file_count; i++)
        files[i] = test_file_read(argv[FIRST_FILE_ARGUMENT + i]);

    test_driver.forgets_code = true;
    VkInstance instance = VK_NULL_HANDLE;
    VkDevice device = open_device(&instance);
    printf("{\"microseconds\": [");
    for (size_t i = 0; i < count; i++) {
        printf("%s%.1f", i ? "," : "", create_module(device, files[i % file_count], first + i, &modules[i]));
        if (!keeps)
            vkDestroyShaderModule(device, modules[i], NULL);
    }
    printf("], \"resident\": %ld", resident_bytes());
    for (size_t i = 0; keeps && i < count; i++)
        vkDestroyShaderModule(device, modules[i], NULL);
    printf(", \"resident_after\": %ld}\n", resident_bytes());
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);

    for (size_t i = 0; i < file_count; i++)
        free(files[i].bytes);
    free(files);
    free(modules);
    return 0;
}
