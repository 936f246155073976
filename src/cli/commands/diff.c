/* vkhone diff: compares two modules, or each shader in a dump folder with what the layer made of it. */
#include "diff/diff.h"
#include "cli/support/command.h"
#include "cli/support/console.h"
#include "cli/support/module_input.h"
#include "cli/support/user_file.h"
#include "host/hash.h"
#include "host/job_text.h"
#include "host/standard_paths.h"
#include "os/environment.h"
#include "os/path.h"
#include "os/strings.h"
#include "os/terminal.h"

#include <errno.h>
#include <stdlib.h>

/* The exit statuses of diff(1). The worst of several is the highest. */
enum outcome {
    SAME,
    DIFFERENT,
    TROUBLE,
};

enum {
    DEFAULT_CONTEXT_LINES = 3,
    MAX_CONTEXT_LINES = 1 << 30,
};

enum {
    OPTION_STAT,
    OPTION_CONTEXT,
    OPTION_COLOR,
};

static const struct command_option options[] = {
    [OPTION_STAT] = {"--stat", NULL, NULL, "Show counts by opcode and changes of interface, not lines"},
    [OPTION_CONTEXT] = {"--context", "-U", "N", "Show N unchanged lines around each change (default 3)"},
    [OPTION_COLOR] = {"--color", NULL, "WHEN", "auto (the default: on a terminal), always or never"},
};

struct comparison {
    struct listing *old, *new;
    struct diff_options options;
    struct buffer text;
    bool differs;
};

static void read_listing(struct job *job, void *context) {
    const struct module_input *input = context;
    *(struct listing **)input->context = diff_read(job, input->code, input->size);
}

static void compare(struct job *job, void *context) {
    struct comparison *comparison = context;
    comparison->differs =
        diff_compare(job, comparison->old, comparison->new, &comparison->options, &comparison->text);
    if (comparison->text.failed)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
}

static enum outcome compare_files(const char *old, const char *new, const struct diff_options *chosen) {
    struct comparison comparison = {.options = *chosen};
    comparison.options.old_title = user_file_name(old);
    comparison.options.new_title = user_file_name(new);
    struct job job;
    job_init(&job, NULL);
    enum outcome outcome = TROUBLE;
    if (module_input_decode(&job, old, read_listing, &comparison.old) &&
        module_input_decode(&job, new, read_listing, &comparison.new)) {
        if (!job_try(&job, compare, &comparison))
            say_error("cannot compare %s with %s: %s", old, new, job.reason);
        else if (user_file_write("-", comparison.text.text, comparison.text.length))
            outcome = comparison.differs ? DIFFERENT : SAME;
    }
    buffer_free(&comparison.text);
    job_finish(&job);
    return outcome;
}

static bool is_dumped_output(const char *name) {
    static const char ending[] = ".out.spv";
    return strspn(name, "0123456789abcdef") >= HASH_DIGITS &&
           strcmp(name + strlen(name) - strlen(ending), ending) == 0;
}

static enum outcome compare_dumps(const struct invocation *invocation, const struct diff_options *chosen) {
    const char *folder = invocation->operands[0];
    string_vector names;
    int error = job_list_folder(invocation->job, folder, &names);
    if (error == ENOTDIR)
        return usage_error(invocation, "give a second module to compare %s with", folder);
    if (error) {
        say_error("cannot read %s: %s", folder, error_text(error));
        return TROUBLE;
    }

    unsigned totals[TROUBLE + 1] = {0};
    const char *separator = *path_name(folder) ? "/" : "";
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!is_dumped_output(name))
            continue;
        const char *given = job_printf(invocation->job, "%s%s%.*s.spv", folder, separator, HASH_DIGITS, name);
        totals[compare_files(given, job_printf(invocation->job, "%s%s%s", folder, separator, name),
                             chosen)]++;
    }
    unsigned count = totals[SAME] + totals[DIFFERENT] + totals[TROUBLE];
    if (count == 0) {
        say_error("%s holds no HASH.out.spv; 'vkhone run --dump-dir %s -- APP' writes them", folder, folder);
        return TROUBLE;
    }
    say("%u shader%s: %u changed, %u unchanged", count, plural(count), totals[DIFFERENT], totals[SAME]);
    return totals[TROUBLE] ? TROUBLE : totals[DIFFERENT] ? DIFFERENT : SAME;
}

static bool terminal_wants_colour(void) {
    const char *no_colour = environment_get("NO_COLOR");
    const char *terminal = environment_get("TERM");
    return terminal_is(STANDARD_OUTPUT) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static int run(const struct invocation *invocation) {
    struct diff_options chosen = {.context_lines = DEFAULT_CONTEXT_LINES,
                                  .summary = option_value(invocation, OPTION_STAT)};
    if (!option_number(invocation, OPTION_CONTEXT, 0, MAX_CONTEXT_LINES, &chosen.context_lines))
        return EXIT_USAGE;
    const char *when = option_value(invocation, OPTION_COLOR);
    if (!when || strcmp(when, "auto") == 0)
        chosen.colour = terminal_wants_colour();
    else if (strcmp(when, "always") == 0)
        chosen.colour = true;
    else if (strcmp(when, "never") != 0)
        return usage_error(invocation, "--color takes auto, always or never, not '%s'", when);

    if (invocation->operand_count == 1)
        return compare_dumps(invocation, &chosen);
    if (invocation->operand_count != 2)
        return usage_error(invocation, "give two modules, or one dump folder");
    return compare_files(invocation->operands[0], invocation->operands[1], &chosen);
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Show how two modules differ, or what the layer did to each shader",
    .usage = "[OPTION]... OLD NEW\n[OPTION]... DUMP_DIR",
    .description =
        "Matches types, constants, variables, functions and blocks by what they are, and prints the lines "
        "that differ, grouped by function. The numbering of ids and the order of declarations are no "
        "difference. Given the layer's dump_dir, compares each shader with what the driver got.\n"
        "Exits 0 if the modules are the same, 1 if they differ, and 2 on trouble.",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
