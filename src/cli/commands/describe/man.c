/* The man page, in roff. */
#include "cli/commands/commands.h"
#include "cli/commands/describe/describe.h"
#include "cli/support/help.h"

/* Prints up to the end of a line. Returns the next line. */
static const char *print_escaped(const char *text) {
    fputs("\\&", stdout); /* or a leading dot or apostrophe would be a request */
    for (; *text && *text != '\n'; text++) {
        if (*text == '-' || *text == '\'' || *text == '\\')
            fputs(*text == '-' ? "\\-" : *text == '\'' ? "\\(aq" : "\\e", stdout);
        else
            putchar(*text);
    }
    return text + (*text == '\n');
}

static void print_item(const char *alias, const char *name, const char *between, const char *value,
                       const char *meaning) {
    fputs(".TP\n\\fB", stdout);
    if (alias) {
        print_escaped(alias);
        fputs(", ", stdout);
    }
    print_escaped(name);
    if (value) {
        printf("%s\\fI", between);
        print_escaped(value);
    }
    fputs("\\fR\n", stdout);
    print_escaped(meaning);
    putchar('\n');
}

static void print_command(const struct command *command) {
    printf(".SS %s\n.nf\n", command->name);
    const char *form = command->usage;
    do {
        printf("\\fBvkhone %s\\fR ", command->name);
        form = print_escaped(form);
        putchar('\n');
    } while (*form);
    puts(".fi");
    for (const char *paragraph = command->description; *paragraph;) {
        puts(".PP");
        paragraph = print_escaped(paragraph);
        putchar('\n');
    }
    /* The last option is --help, which the page explains once. */
    for (size_t i = 0; command_option(command, i + 1); i++) {
        const struct command_option *option = command_option(command, i);
        print_item(option->alias, option->name, " ", option->value, option->help);
    }
}

static void print_passes(void) {
    puts(".SH PASSES");
    const vkhone_pass_info *pass;
    for (size_t i = 0; (pass = vkhone_pass(i)); i++) {
        if (i == 0 || (pass->flags ^ vkhone_pass(i - 1)->flags) & VKHONE_PASS_WORKAROUND)
            puts(pass->flags & VKHONE_PASS_WORKAROUND ? ".SS Workarounds" : ".SS Optimizations");
        print_item(NULL, pass->name, "=", pass->flags & VKHONE_PASS_NEEDS_ARGUMENT ? pass->argument : NULL,
                   pass->summary);
    }
}

void describe_for_man(void) {
    printf(".TH VKHONE 1 \"\" \"vkhone %s\" \"User Commands\"\n.SH NAME\nvkhone \\- %s\n", vkhone_version(),
           help_introduction);
    puts(".SH SYNOPSIS\n\\fBvkhone\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR]...\n"
         ".SH DESCRIPTION\n"
         "vkhone is a Vulkan layer, " LAYER_NAME ", that rewrites the SPIR\\-V of an unmodified\n"
         "application, and a command line for the same optimizer.\n"
         "Every command takes \\fB\\-\\-help\\fR, and exits 2 on wrong usage.\n"
         ".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    print_passes();

    puts(".SH ENVIRONMENT");
    print_item(NULL, "ENABLE_VKHONE", "=", "1", "Turns the installed layer on");
    print_item(NULL, "DISABLE_VKHONE", "=", "1", "Turns the layer off, whatever turned it on");
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        print_item(NULL, setting_table[setting].variable, NULL, NULL, setting_table[setting].description);
    puts(".SH FILES");
    print_item(NULL, "~/.config/vkhone/rules.d", NULL, NULL,
               "The user's rule files. vkhone/rules.d is also read in /etc and in the other XDG folders.");
    print_item(NULL, "~/.cache/vkhone", NULL, NULL, "The cache of optimized shaders");
    print_item(NULL, "vk_layer_settings.txt", NULL, NULL,
               "Settings, as lines like hone_optimizer.passes = size");
}
