/*
 * Does what GLSL's `precise` qualifier does, for the variables that the argument names:
 *
 *     precise=total+surface.depth    =>    precise float total;  out Surface { precise float depth; ... }
 *
 * It runs before the optimizer, while the variables and their names still exist.
 */
#include "workaround/precise/reach.h"

enum {
    LIST_SIZE = 400
};

static char *trimmed(char *text) {
    size_t length = strlen(text);
    while (length && strchr(" \t", text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

void workaround_precise(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    char *rest = JOB_NEW(edit->job, char, workaround->argument.length + 1);
    pass_argument_text(PASS_PRECISE, workaround->argument, rest);
    seed_vector seeds = {0};
    while (rest) {
        char *plus = strchr(rest, '+');
        if (plus)
            *plus = '\0';
        const char *text = trimmed(rest);
        rest = plus ? plus + 1 : NULL;
        uint32_t known = seeds.count;
        if (*text)
            find_seeds(edit, text, &seeds);
        if (*text && seeds.count == known) {
            char list[LIST_SIZE];
            list_seeds(edit, text, list, sizeof list);
            workaround_warn(workaround, "'%s' names nothing; the shader has:%s", text, list);
        }
    }
    make_precise(workaround, &seeds);
}
