/* Any bytes as vk_layer_settings.txt. What comes out is always a usable set of settings. */
#include "support/fuzz.h"

#include "host/settings.h"
#include "host/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_decode(data, size);
    FUZZ_REQUIRE(text);
    struct settings settings = {0};
    settings_offer_text(&settings, text, "file");
    free(text);
    buffer_free(&settings.faults); /* or they would be printed */
    settings_finish(&settings);

    FUZZ_REQUIRE(settings.values[SETTING_PASSES] && settings.log.level <= LOG_LEVEL_DEBUG);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        FUZZ_REQUIRE(!settings.values[setting] || setting_check(setting, settings.values[setting], NULL, 0));
    settings_free(&settings);
    return 0;
}
