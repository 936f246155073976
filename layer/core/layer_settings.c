#include "core/layer_settings.h"

#include "core/support/chain.h"
#include "os/environment.h"
#include "os/path.h"

#include <inttypes.h>
#include <string.h>

#define ORIGIN "VK_EXT_layer_settings"

static bool append_value(struct buffer *text, const VkLayerSettingEXT *entry, uint32_t index) {
    switch (entry->type) {
    case VK_LAYER_SETTING_TYPE_STRING_EXT: {
        const char *value = ((const char *const *)entry->pValues)[index];
        buffer_printf(text, "%s", value ? value : "");
        return true;
    }
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        buffer_printf(text, "%" PRId32, ((const int32_t *)entry->pValues)[index]);
        return true;
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
        buffer_printf(text, "%" PRId64, ((const int64_t *)entry->pValues)[index]);
        return true;
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        buffer_printf(text, "%" PRIu32, ((const uint32_t *)entry->pValues)[index]);
        return true;
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        buffer_printf(text, "%" PRIu64, ((const uint64_t *)entry->pValues)[index]);
        return true;
    default:
        return false;
    }
}

/* Several values make a list. */
static void offer_entry(struct settings *settings, const VkLayerSettingEXT *entry) {
    enum setting setting =
        settings_look_up(settings, entry->pSettingName, strlen(entry->pSettingName), ORIGIN);
    if (setting == SETTING_COUNT)
        return;
    struct buffer text = {0};
    bool readable = true;
    for (uint32_t i = 0; readable && i < entry->valueCount; i++) {
        if (i > 0)
            buffer_append(
                &text, setting_table[setting].type == SETTING_TYPE_PATH_LIST ? path_list_separator : ",", 1);
        readable = append_value(&text, entry, i);
    }
    if (!readable)
        settings_complain(settings,
                          ORIGIN ": ignoring the setting %s: its type must be a string or an integer",
                          setting_table[setting].key);
    else if (text.text && !text.failed)
        settings_offer(settings, setting, text.text, ORIGIN);
    buffer_free(&text);
}

static void offer_chain(struct settings *settings, const void *chain) {
    for (const VkLayerSettingsCreateInfoEXT *list = NULL;
         (list = chain_find(chain, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT)); chain = list->pNext) {
        for (uint32_t i = 0; i < list->settingCount; i++) {
            const VkLayerSettingEXT *entry = &list->pSettings[i];
            if (entry->pLayerName && entry->pSettingName && strcmp(entry->pLayerName, LAYER_NAME) == 0)
                offer_entry(settings, entry);
        }
    }
}

void layer_settings_read(struct settings *settings, const VkInstanceCreateInfo *info) {
    settings->log.stream = error_stream_pin();
    /* Whoever starts a setuid program must not choose the files that it reads and writes. */
    if (environment_is_trusted()) {
        settings_offer_environment(settings);
        settings_offer_file(settings);
        offer_chain(settings, info->pNext);
    }
    settings_finish(settings);
}
