/* vkhone_load FILE...: a Vulkan application that creates a shader module of each file, and no more. */
#include "gpu.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    struct gpu gpu;
    gpu_open(&gpu, &(struct gpu_options){0});
    for (int i = 1; i < argc; i++) {
        size_t size;
        uint32_t *code = gpu_read_spirv(argv[i], &size);
        vkDestroyShaderModule(gpu.device, gpu_create_module(&gpu, code, size), NULL);
        free(code);
    }
    gpu_close(&gpu);
    return 0;
}
