/* Finds and reads vk_layer_settings.txt, where Khronos's layers find theirs. */
#include "base/spelling.h"
#include "host/settings.h"
#include "host/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "vk_layer_settings.txt"
#define KEY_PREFIX "hone_optimizer."

enum {
    PREFIX_LENGTH = sizeof KEY_PREFIX - 1,
};

/* The lines of other layers are none of our business. */
static bool is_ours(const struct text_line *line) {
    return string_length_up_to(line->key, PREFIX_LENGTH) == PREFIX_LENGTH &&
           spelling_matches(line->key, PREFIX_LENGTH, KEY_PREFIX);
}

static enum setting setting_of(struct settings *settings, const struct text_line *line, const char *origin) {
    const char *key = line->key + PREFIX_LENGTH;
    if (line->kind != TEXT_ASSIGNMENT)
        settings_complain(settings, "%s: ignoring a line that is not '" KEY_PREFIX "KEY = VALUE'", origin);
    else if (text_starts_quoted(line->value))
        settings_complain(settings, "%s: ignoring %.100s: its quotes do not enclose the value", origin, key);
    else
        return settings_look_up(settings, key, strlen(key), origin);
    return SETTING_COUNT;
}

void settings_offer_text(struct settings *settings, char *text, const char *path) {
    struct {
        const char *value;
        char *origin;
    } last[SETTING_COUNT] = {0};
    struct text_reader reader = {.rest = text};
    for (struct text_line line; text_next_line(&reader, &line);) {
        char *origin = is_ours(&line) ? string_printf("%s:%u", path, line.number) : NULL;
        enum setting setting = origin ? setting_of(settings, &line, origin) : SETTING_COUNT;
        if (setting == SETTING_COUNT) {
            free(origin);
            continue;
        }
        free(last[setting].origin);
        last[setting].value = line.value;
        last[setting].origin = origin;
    }
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (last[setting].value)
            settings_offer(settings, setting, last[setting].value, last[setting].origin);
        free(last[setting].origin);
    }
}

static char *find_file(void) {
    struct file_status status;
    char *path = path_in_user_folder(USER_FOLDER_DATA, "vulkan/settings.d/" FILE_NAME);
    if (path && file_examine(path, &status) == 0 && status.kind == FILE_KIND_REGULAR)
        return path;
    free(path);
    const char *given = environment_get("VK_LAYER_SETTINGS_PATH");
    if (!given || file_examine(given, &status) != 0)
        return string_copy(FILE_NAME);
    return status.kind == FILE_KIND_FOLDER ? path_join(given, FILE_NAME) : string_copy(given);
}

void settings_offer_file(struct settings *settings) {
    char *path = environment_is_trusted() ? find_file() : NULL;
    char *text = NULL;
    int error = path ? text_read_file(path, &text) : ENOENT;
    if (!error)
        settings_offer_text(settings, text, path);
    else if (error != ENOENT)
        settings_complain(settings, "cannot read %s: %s", path, error_text(error));
    free(text);
    free(path);
}
