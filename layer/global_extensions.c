/*
 * Keeps VK_EXT_layer_settings out of the list of extensions that a program gets without naming a layer.
 *
 * The loader adds an implicit layer's extensions to that list, and some programs enable all that is on it.
 * A loader that predates the extension then refuses to create the instance.
 */
#include "core/support/api.h"
#include "vkhone.h"

#include <stdlib.h>
#include <string.h>

VKHONE_API VKAPI_ATTR VkResult VKAPI_CALL vk_layerEnumerateInstanceExtensionProperties(
    const VkEnumerateInstanceExtensionPropertiesChain *chain, const char *layer, uint32_t *count,
    VkExtensionProperties *extensions);

static VkResult copy_others(const VkExtensionProperties *all, uint32_t all_count, uint32_t *count,
                            VkExtensionProperties *extensions) {
    uint32_t copied = 0;
    for (uint32_t i = 0; i < all_count; i++) {
        if (strcmp(all[i].extensionName, "VK_EXT_layer_settings") == 0)
            continue;
        if (extensions && copied == *count)
            return VK_INCOMPLETE;
        if (extensions)
            extensions[copied] = all[i];
        copied++;
    }
    *count = copied;
    return VK_SUCCESS;
}

/* The implicit manifest names this among its pre-instance functions. */
VKAPI_ATTR VkResult VKAPI_CALL vk_layerEnumerateInstanceExtensionProperties(
    const VkEnumerateInstanceExtensionPropertiesChain *chain, const char *layer, uint32_t *count,
    VkExtensionProperties *extensions) {
    if (layer && *layer)
        return chain->pfnNextLayer(chain->pNextLink, layer, count, extensions);
    uint32_t all_count = 0;
    VkResult result = chain->pfnNextLayer(chain->pNextLink, NULL, &all_count, NULL);
    VkExtensionProperties *all = result == VK_SUCCESS ? calloc(all_count + 1, sizeof *all) : NULL;
    if (!all)
        return chain->pfnNextLayer(chain->pNextLink, NULL, count, extensions);
    result = chain->pfnNextLayer(chain->pNextLink, NULL, &all_count, all);
    if (result >= VK_SUCCESS)
        result = copy_others(all, all_count, count, extensions);
    free(all);
    return result;
}
