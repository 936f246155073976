#include "host/settings.h"

#include "base/spelling.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE_PREFIX "VK_HONE_"
#define LONG_VARIABLE_PREFIX VARIABLE_PREFIX "OPTIMIZER_"

enum {
    MESSAGE_SIZE = 1024,
    MAX_KEY_LENGTH = 32,
    MAX_FAULTS_SIZE = 16384,
};

const struct setting_info setting_table[SETTING_COUNT] = {
#define SETTING(identifier, key, type, default_value, label, description)                                    \
    {key, VARIABLE_PREFIX #identifier, SETTING_TYPE_##type, default_value, description},
#include "host/settings.def"
#undef SETTING
};

enum setting setting_named(const char *key, size_t length) {
    char plain[MAX_KEY_LENGTH];
    if (length > sizeof plain)
        return SETTING_COUNT;
    for (size_t i = 0; i < length; i++)
        plain[i] = (char)(key[i] == '-' ? '_' : key[i]);
    enum setting setting = 0;
    while (setting < SETTING_COUNT && !spelling_matches(plain, length, setting_table[setting].key))
        setting++;
    return setting;
}

static bool is_word(const char *text, const char *word) {
    return spelling_matches(text, strlen(text), word);
}

static bool parse_level(const char *text, enum log_level *level) {
    static const char *const names[] = {"off", "error", "warn", "info", "debug"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (is_word(text, names[i])) {
            *level = (enum log_level)i;
            return true;
        }
    }
    return false;
}

/* Steps over a number and the spaces after it, whatever the locale. It is `*number` over `*divisor`. */
static const char *after_decimal(const char *text, double *number, double *divisor) {
    *number = 0;
    *divisor = 1;
    for (; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (*text - '0');
    if (*text == '.') {
        for (text++; *text >= '0' && *text <= '9' && *divisor < 1e9; text++) {
            *number = *number * 10 + (*text - '0');
            *divisor *= 10;
        }
    }
    return text + strspn(text, " ");
}

/* "2", "0.5 s", or "off" for 0. */
static bool parse_seconds(const char *text, uint64_t *nanoseconds) {
    double number, divisor;
    const char *next = after_decimal(text, &number, &divisor);
    bool is_number = strpbrk(text, "0123456789") && (!*next || is_word(next, "s")) && number / divisor < 1e9;
    *nanoseconds = is_number ? (uint64_t)(number / divisor * 1e9) : 0;
    return is_number || is_word(text, "off");
}

/* "4096", "500M", "1.5 GiB": every unit is a power of 1024. */
static bool parse_size(const char *text, uint64_t *size) {
    static const char units[] = "KkMmGgTt";
    if (*text < '0' || *text > '9')
        return false;
    double number, divisor;
    const char *next = after_decimal(text, &number, &divisor);
    const char *unit = *next ? strchr(units, *next) : NULL;
    if (unit) {
        number *= (double)(UINT64_C(1024) << 10 * ((unit - units) / 2));
        next++;
    }
    if (*next && !is_word(next, "B") && !(unit && is_word(next, "iB")))
        return false;
    if ((divisor > 1 && !unit) || number / divisor >= (double)(UINT64_C(1) << 62))
        return false;
    *size = (uint64_t)(number / divisor);
    return true;
}

bool setting_check(enum setting setting, const char *value, char *message, size_t capacity) {
    uint64_t size = 0;
    enum log_level level = LOG_LEVEL_OFF;
    const char *expected = NULL;
    enum setting_type type = setting_table[setting].type;
    if (type == SETTING_TYPE_PASS_LIST)
        return vkhone_check_passes(value, message, capacity) == VKHONE_OK;
    if (type == SETTING_TYPE_SIZE && !parse_size(value, &size))
        expected = "a size; the choices are 0, or a number of bytes with K, M, G or T, such as 500M";
    if (type == SETTING_TYPE_SECONDS && !parse_seconds(value, &size))
        expected = "a time; the choices are off, or a number of seconds, such as 2 or 0.5";
    if (type == SETTING_TYPE_LEVEL && !parse_level(value, &level))
        expected = "a log level; the choices are off, error, warn, info, debug";
    if (type == SETTING_TYPE_WHEN && !is_word(value, "auto") && !is_word(value, "always") &&
        !is_word(value, "useful"))
        expected = "a way to rewrite; the choices are auto, always, useful";
    if (expected)
        (void)snprintf(message, capacity, "'%.100s' is not %s", value, expected);
    return !expected;
}

static void add_absolute_path(struct buffer *paths, const char *path) {
    char *absolute = path_absolute(path);
    char *item = path_list_item(absolute ? absolute : path);
    buffer_printf(paths, "%s%s", paths->length ? path_list_separator : "", item ? item : path);
    free(item);
    free(absolute);
}

/* Whether the text names a file, and would name a missing one if it were read as a list. */
static bool is_one_path(const char *text) {
    char *copy = strstr(text, path_list_separator) && file_exists(text) ? string_copy(text) : NULL;
    bool lacks_item = false;
    for (char *rest = copy, *path; (path = path_list_cut(&rest));)
        lacks_item |= !file_exists(path);
    free(copy);
    return lacks_item;
}

static char *absolute_paths(char *list) {
    struct buffer paths = {0};
    if (is_one_path(list))
        add_absolute_path(&paths, list);
    else
        for (const char *path; (path = path_list_cut(&list));)
            add_absolute_path(&paths, path);
    return buffer_take(&paths);
}

/* Paths are settled now, because the application may change its working folder. Frees `text`. */
static char *settled(enum setting_type type, char *text) {
    bool is_file = type == SETTING_TYPE_FILE && strcmp(text, SETTING_STANDARD_ERROR) != 0;
    if (!is_file && type != SETTING_TYPE_FOLDER && type != SETTING_TYPE_PATH_LIST)
        return text;
    char *value = type == SETTING_TYPE_PATH_LIST ? absolute_paths(text) : path_absolute(text);
    free(text);
    return value;
}

void settings_complain(struct settings *settings, const char *format, ...) {
    if (settings->faults.length > MAX_FAULTS_SIZE)
        return;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&settings->faults, format, arguments);
    va_end(arguments);
    buffer_append(&settings->faults, "", 1);
}

enum setting settings_look_up(struct settings *settings, const char *key, size_t length, const char *origin) {
    enum setting setting = setting_named(key, length);
    if (setting != SETTING_COUNT)
        return setting;
    struct spelling_guess guess = {.word = key, .length = length < MAX_KEY_LENGTH ? length : MAX_KEY_LENGTH};
    struct buffer choices = {0};
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        spelling_consider(&guess, setting_table[i].key);
        buffer_printf(&choices, "%s%s", i ? ", " : "", setting_table[i].key);
    }
    if (!choices.failed)
        settings_complain(settings, "%s: unknown setting '%.*s' (the nearest is '%s'); the choices are %s",
                          origin, (int)guess.length, key, guess.nearest, choices.text);
    buffer_free(&choices);
    return SETTING_COUNT;
}

void settings_offer(struct settings *settings, enum setting setting, const char *value, const char *origin) {
    value += strspn(value, " \t\r\n");
    size_t length = strlen(value);
    while (length && strchr(" \t\r\n", value[length - 1]))
        length--;
    char *text = length && !settings->values[setting] ? string_copy_start(value, length) : NULL;
    if (!text)
        return;
    char message[MESSAGE_SIZE];
    if (setting_check(setting, text, message, sizeof message)) {
        if (setting_table[setting].type == SETTING_TYPE_PASS_LIST && text[0] == '-')
            settings_complain(settings, "%s: " LEADING_REMOVAL_WARNING, origin, text);
        settings->values[setting] = settled(setting_table[setting].type, text);
        return;
    }
    settings_complain(settings, "%s: ignoring the setting %s: %s", origin, setting_table[setting].key,
                      message);
    free(text);
}

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* A misspelt variable would otherwise do nothing, and nobody would say so. */
static void check_variable_names(struct settings *settings) {
    struct string_list names;
    (void)environment_names(VARIABLE_PREFIX, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *key = after_prefix(names.items[i], LONG_VARIABLE_PREFIX);
        if (!key)
            key = after_prefix(names.items[i], VARIABLE_PREFIX);
        (void)settings_look_up(settings, key, strlen(key), names.items[i]);
    }
    string_list_free(&names);
}

void settings_offer_environment(struct settings *settings) {
    static const char *const prefixes[] = {VARIABLE_PREFIX, LONG_VARIABLE_PREFIX, "VK_OPTIMIZER_", "VK_"};
    if (!environment_is_trusted())
        return;
    check_variable_names(settings);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
            char name[2 * MAX_KEY_LENGTH];
            (void)snprintf(name, sizeof name, "%s%s", prefixes[i],
                           setting_table[setting].variable + strlen(VARIABLE_PREFIX));
            const char *value = environment_get(name);
            if (value)
                settings_offer(settings, setting, value, name);
        }
    }
}

void settings_finish(struct settings *settings) {
    char **values = settings->values;
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        settings_offer(settings, setting, setting_table[setting].default_value, "default");
    if (!values[SETTING_CACHE_DIR])
        values[SETTING_CACHE_DIR] = path_in_user_folder(USER_FOLDER_CACHE, "vkhone");
    if (values[SETTING_CACHE_SIZE])
        (void)parse_size(values[SETTING_CACHE_SIZE], &settings->cache_size);
    if (values[SETTING_WATCHDOG])
        (void)parse_seconds(values[SETTING_WATCHDOG], &settings->watchdog_nanoseconds);
    if (values[SETTING_LOG])
        (void)parse_level(values[SETTING_LOG], &settings->log.level);

    const struct buffer *faults = &settings->faults;
    for (size_t i = 0; i < faults->length; i += strlen(faults->text + i) + 1)
        log_warn(&settings->log, "%s", faults->text + i);
    buffer_free(&settings->faults);
}

/* Steam then turns on a layer that records the game's pipelines, and tells it where to put them. */
static bool is_precached_by_steam(void) {
    const char *is_recording = environment_get("ENABLE_VK_LAYER_VALVE_steam_fossilize_1");
    const char *recordings = environment_get("STEAM_FOSSILIZE_DUMP_PATH");
    return is_recording ? strcmp(is_recording, "1") == 0 : recordings && *recordings;
}

bool settings_want_useful_rewrites(const struct settings *settings) {
    const char *when = settings->values[SETTING_REWRITE];
    return when && (is_word(when, "useful") || (is_word(when, "auto") && is_precached_by_steam()));
}

void settings_free(struct settings *settings) {
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        free(settings->values[setting]);
    buffer_free(&settings->faults);
    *settings = (struct settings){0};
}
