/* The two ways in which spirv-opt's command line is not one option an argument. */
#include "cli/commands/opt/spirv_opt_flags.h"
#include "cli/support/console.h"
#include "host/job_text.h"
#include "host/text.h"
#include "os/file.h"
#include "os/strings.h"

#define CONFIG_FLAG "-Oconfig="
#define SPACES " \t\n\v\f"

typedef VECTOR(char *) argument_vector;

static bool names_config(const char *argument) {
    return strncmp(argument, CONFIG_FLAG, strlen(CONFIG_FLAG)) == 0;
}

/* The file holds arguments between spaces. A word that starts with '#' starts a comment. */
static bool read_config(const struct invocation *invocation, const char *path, argument_vector *all) {
    struct job *job = invocation->job;
    char *text;
    int error = text_read_file(path, &text);
    if (error) {
        usage_error(invocation, "cannot read %s%s: %s", CONFIG_FLAG, printable(job, path), error_text(error));
        return false;
    }
    /* The file chooses the passes, even if it names none. */
    VECTOR_PUSH(job, *all, job_string(job, "--passes="));
    for (text = job_adopt_string(job, text); *(text += strspn(text, SPACES));) {
        size_t length = strcspn(text, *text == '#' ? "\n" : SPACES);
        if (names_config(text)) {
            usage_error(invocation, "%s: one -Oconfig file cannot name another", printable(job, path));
            return false;
        }
        if (*text != '#')
            VECTOR_PUSH(job, *all, job_printf(job, "%.*s", (int)length, text));
        text += length;
    }
    return true;
}

/* Turns "--loop-fusion 8" into "--loop-fusion=8", in place. */
static void join_values(struct job *job, char **arguments) {
    char **out = arguments;
    for (bool options_ended = false; *arguments; arguments++) {
        options_ended |= strcmp(*arguments, "--") == 0;
        const struct spirv_opt_flag *flag = options_ended ? NULL : spirv_opt_flag_named(*arguments);
        bool joins = flag && flag->needs_number && !strchr(*arguments, '=') && arguments[1];
        *out++ = joins ? job_printf(job, "%s=%s", arguments[0], arguments[1]) : *arguments;
        arguments += joins;
    }
    *out = NULL;
}

char **spirv_opt_expand(const struct invocation *invocation, char **arguments) {
    argument_vector all = {0};
    for (bool options_ended = false; *arguments; arguments++) {
        options_ended |= strcmp(*arguments, "--") == 0;
        if (options_ended || !names_config(*arguments))
            VECTOR_PUSH(invocation->job, all, *arguments);
        else if (!read_config(invocation, *arguments + strlen(CONFIG_FLAG), &all))
            return NULL;
    }
    VECTOR_PUSH(invocation->job, all, NULL);
    join_values(invocation->job, all.items);
    return all.items;
}
