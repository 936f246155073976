#include "os/loader.h"

#include "os/environment.h"

#include <errno.h>

const struct loader_facts loader_facts = {
    .library = "libvulkan.so.1",
    .advice = "install libvulkan1 (Debian, Ubuntu), vulkan-loader (Fedora) or vulkan-icd-loader (Arch)",
    .driver_advice =
        "install your GPU's Vulkan driver; mesa-vulkan-drivers also has one that runs on the CPU",
    .layer_library = "lib/libVkLayer_hone_optimizer.so",
};

bool loader_distrusts_user(void) {
    return !environment_is_trusted();
}

char *loader_path(const char *path) {
    return string_copy(path);
}

int layer_list_read(struct layer_list list, struct string_list *manifests) {
    (void)list;
    *manifests = (struct string_list){0};
    return ENOTSUP;
}

int layer_list_add(struct layer_list list, const char *manifest) {
    (void)list, (void)manifest;
    return ENOTSUP;
}

int layer_list_remove(struct layer_list list, const char *manifest) {
    (void)list, (void)manifest;
    return ENOTSUP;
}
