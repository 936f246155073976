/*
 * The settings of settings.def. Offer values from the strongest source down, then finish:
 *
 *     struct settings settings = {0};
 *     settings_offer_environment(&settings);
 *     settings_offer_file(&settings);
 *     settings_finish(&settings);
 *
 * The first valid value of each setting wins.
 */
#pragma once

#include "host/buffer.h"
#include "host/log.h"

#define LAYER_NAME "VK_LAYER_HONE_optimizer"

/* Names a second report, so that `vkhone run` can sum up a run whatever the user's `report` is. */
#define RUN_REPORT_VARIABLE "VKHONE_RUN_REPORT"

/* If it is set, the layer makes the application bring the code of every shader, as it does for a dump. */
#define ALL_CODE_VARIABLE "VKHONE_ALL_CODE"

/* As the value of a file setting. Standard output is the application's alone. */
#define SETTING_STANDARD_ERROR "-"

/* Takes a pass list that starts with a removal. It is valid, and hardly ever what was meant. */
#define LEADING_REMOVAL_WARNING                                                                              \
    "a pass list starts empty, so there is nothing to remove; try 'default,%.100s'"

enum setting {
#define SETTING(identifier, ...) SETTING_##identifier,
#include "host/settings.def"
#undef SETTING
    SETTING_COUNT
};

enum setting_type {
    SETTING_TYPE_PASS_LIST,
    SETTING_TYPE_SIZE,
    SETTING_TYPE_SECONDS,
    SETTING_TYPE_LEVEL,
    SETTING_TYPE_WHEN,
    SETTING_TYPE_FILE,
    SETTING_TYPE_FOLDER,
    SETTING_TYPE_PATH_LIST,
};

struct setting_info {
    const char *key;
    const char *variable;
    enum setting_type type;
    const char *default_value; /* "" if it has none, or one that depends on the environment */
    const char *description;
};

extern const struct setting_info setting_table[SETTING_COUNT];

/* The setting with this key, in any letter case and with '-' for '_', or SETTING_COUNT. */
enum setting setting_named(const char *key, size_t length);

/* On failure, writes what is wrong and the valid choices to `message`. */
bool setting_check(enum setting setting, const char *value, char *message, size_t capacity);

struct settings {
    /* Once finished: NULL for a setting without a value. Paths are absolute, or SETTING_STANDARD_ERROR. */
    char *values[SETTING_COUNT];
    uint64_t cache_size;
    uint64_t watchdog_nanoseconds; /* 0 is off */
    struct log log;
    struct buffer faults; /* terminated messages that wait until the log level is known */
};

/* An empty value counts as none. `origin` names the place for a warning. */
void settings_offer(struct settings *settings, enum setting setting, const char *value, const char *origin);

/* Like setting_named, and complains of an unknown key. */
enum setting settings_look_up(struct settings *settings, const char *key, size_t length, const char *origin);
void settings_complain(struct settings *settings, const char *format, ...) PRINTF_LIKE(2);

/* Reads VK_HONE_<KEY>, then the names that Khronos derives from the layer's. Offers nothing in a setuid or
 * setgid program. */
void settings_offer_environment(struct settings *settings);

/* Reads vk_layer_settings.txt, but not in a setuid or setgid program. A key's last line wins. */
void settings_offer_file(struct settings *settings);
void settings_offer_text(struct settings *settings, char *text, const char *path); /* cuts `text` up */

/* Fills in the defaults, and warns of the bad values. */
void settings_finish(struct settings *settings);
void settings_free(struct settings *settings);

/* Whether `rewrite` is `useful`, or is `auto` under Steam's shader pre-caching. */
bool settings_want_useful_rewrites(const struct settings *settings);
