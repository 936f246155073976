/* vkhone cache: looks at the disk cache, or empties it. */
#include "cache/folder.h"
#include "cli/launch/launch.h"
#include "cli/support/console.h"
#include "os/file.h"
#include "os/strings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CACHE_DIR
};

static const struct command_option options[] = {
    [CACHE_DIR] = {"--cache-dir", NULL, "DIR",
                   "The cache folder (default: the one that the layer would use)"},
};

static int act(struct job *job, bool clear, const char *folder, uint64_t limit) {
    struct cache_usage usage;
    int error = clear ? cache_folder_clear(folder, &usage) : cache_folder_usage(folder, &usage);
    if (error) {
        say_error("cannot %s the cache in %s: %s", clear ? "clear" : "read", folder, error_text(error));
        return EXIT_FAILURE;
    }
    const char *size = formatted_size(job, usage.bytes);
    if (clear)
        printf("removed %" PRIu64 " %s (%s) from %s\n", usage.entries,
               usage.entries == 1 ? "entry" : "entries", size, folder);
    else
        printf("folder:  %s\nentries: %" PRIu64 "\nsize:    %s\nlimit:   %s\n", folder, usage.entries, size,
               limit ? formatted_size(job, limit) : "0 (the disk cache is off)");
    return EXIT_SUCCESS;
}

static int run(const struct invocation *invocation) {
    if (invocation->operand_count > 1)
        return usage_error(invocation, "unexpected '%s'", invocation->operands[1]);
    const char *given = option_value(invocation, CACHE_DIR);
    if (given && !*given)
        return usage_error(invocation, "--cache-dir needs a folder");
    struct settings settings = launch_settings(&(struct launch){.settings[SETTING_CACHE_DIR] = given});
    const char *folder = settings.values[SETTING_CACHE_DIR];
    int status = EXIT_FAILURE;
    if (folder)
        status =
            act(invocation->job, strcmp(invocation->operands[0], "clear") == 0, folder, settings.cache_size);
    else
        say_error("there is no cache folder, because neither HOME nor XDG_CACHE_HOME is set");
    settings_free(&settings);
    return status;
}

const struct command cache_command = {
    .name = "cache",
    .summary = "Show or clear the cache of optimized shaders",
    .usage = "stats\nclear",
    .description =
        "stats shows where the disk cache is and how much it holds. clear removes its entries, and "
        "no other file. Both are safe while programs use the cache.",
    .options = options,
    .option_count = COUNT_OF(options),
    .verbs = "stats clear",
    .run = run,
};
