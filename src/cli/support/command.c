#include "cli/support/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct command_option help_option = {"--help", "-h", NULL, "Show this help"};

const struct command_option *setting_option(enum setting setting) {
    static const char *const values[] = {
        [SETTING_TYPE_PASS_LIST] = "LIST", [SETTING_TYPE_SIZE] = "SIZE",
        [SETTING_TYPE_LEVEL] = "LEVEL",    [SETTING_TYPE_FILE] = "FILE",
        [SETTING_TYPE_FOLDER] = "DIR",     [SETTING_TYPE_PATH_LIST] = "PATHS",
        [SETTING_TYPE_WHEN] = "WHEN",      [SETTING_TYPE_SECONDS] = "SECONDS",
    };
    static struct {
        struct command_option option;
        char name[32];
    } made[SETTING_COUNT];

    const struct setting_info *info = &setting_table[setting];
    char *name = made[setting].name;
    snprintf(name, sizeof made->name, "--%s", info->key);
    for (char *underscore; (underscore = strchr(name, '_'));)
        *underscore = '-';
    made[setting].option = (struct command_option){name, NULL, values[info->type], info->description};
    return &made[setting].option;
}

const struct command_option *command_option(const struct command *command, size_t index) {
    if (index < command->option_count)
        return &command->options[index];
    index -= command->option_count;
    size_t setting_count = command->flags & COMMAND_TAKES_SETTINGS ? SETTING_COUNT : 0;
    if (index < setting_count)
        return setting_option((enum setting)index);
    return index == setting_count ? &help_option : NULL;
}

int usage_error(const struct invocation *invocation, const char *format, ...) {
    const char *name = invocation->command->name;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "vkhone %s: ", name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry 'vkhone %s --help'.\n", name);
    va_end(arguments);
    return EXIT_USAGE;
}

static const char *last_value(const struct invocation *invocation, const struct command_option *option) {
    for (uint32_t i = invocation->options.count; i-- > 0;)
        if (invocation->options.items[i].option == option)
            return invocation->options.items[i].value;
    return NULL;
}

const char *option_value(const struct invocation *invocation, size_t index) {
    return last_value(invocation, command_option(invocation->command, index));
}

const char *option_setting(const struct invocation *invocation, enum setting setting) {
    return last_value(invocation, setting_option(setting));
}

bool option_asks_for_help(const struct invocation *invocation) {
    return last_value(invocation, &help_option);
}

bool option_number(const struct invocation *invocation, size_t index, unsigned least, unsigned most,
                   unsigned *number) {
    const char *text = option_value(invocation, index);
    if (!text)
        return true;
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || errno || value < least || value > most) {
        usage_error(invocation, "%s takes a whole number from %u to %u, not '%s'",
                    command_option(invocation->command, index)->name, least, most, text);
        return false;
    }
    *number = (unsigned)value;
    return true;
}

bool option_real(const struct invocation *invocation, size_t index, double *number) {
    const int most = 1000000;
    const char *text = option_value(invocation, index);
    if (!text)
        return true;
    char *end = NULL;
    *number = strtod(text, &end);
    if (end != text && !*end && *number >= 0 && *number <= most)
        return true;
    usage_error(invocation, "%s takes a number from 0 to %d, not '%s'",
                invocation->command->options[index].name, most, text);
    return false;
}
