#include "cli/support/help.h"

enum {
    PAGE_WIDTH = 80,
    MEANING_COLUMN = 27,
    TERM_SIZE = 96,
};

const char help_introduction[] = "optimize and repair a Vulkan application's shaders as it loads them";

/* Prints one line of `text` between `column` and the page's edge. Returns the next line. */
static const char *print_wrapped(const char *text, int column) {
    int at = column;
    while (*text && *text != '\n') {
        int length = (int)strcspn(text, " \n");
        if (at > column && at + 1 + length > PAGE_WIDTH)
            at = printf("\n%*s", column, "") - 1;
        at += printf("%s%.*s", at > column ? " " : "", length, text);
        text += length + strspn(text + length, " ");
    }
    putchar('\n');
    return text + (*text == '\n');
}

void help_row(const char *term, const char *meaning) {
    int at = printf("  %s", term);
    if (at + 2 > MEANING_COLUMN) {
        putchar('\n');
        at = 0;
    }
    printf("%*s", MEANING_COLUMN - at, "");
    print_wrapped(meaning, MEANING_COLUMN);
}

void help_version(void) {
    printf("vkhone %s (build %s)\n", vkhone_version(), vkhone_build_id());
}

void help_overview(const struct command *const *commands, FILE *stream) {
    fprintf(stream, "vkhone: %s\n\nUsage: vkhone COMMAND [ARGUMENT]...\n\n", help_introduction);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream, "\n'vkhone COMMAND --help' says more, and 'vkhone --version' names the release.\n");
}

void help_command(const struct command *command) {
    const char *form = command->usage;
    do {
        int length = (int)strcspn(form, "\n");
        printf("%s vkhone %s%s%.*s\n", form == command->usage ? "Usage:" : "      ", command->name,
               length ? " " : "", length, form);
        form += length + (form[length] == '\n');
    } while (*form);

    for (const char *paragraph = command->description; *paragraph;) {
        putchar('\n');
        paragraph = print_wrapped(paragraph, 0);
    }

    printf("\nOptions:\n");
    const struct command_option *option;
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        char term[TERM_SIZE];
        snprintf(term, sizeof term, "%s%s%s %s", option->alias ? option->alias : "",
                 option->alias ? ", " : "", option->name, option->value ? option->value : "");
        help_row(term, option->help);
    }
}
