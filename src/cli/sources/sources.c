#include "cli/sources/sources.h"

#include "cli/sources/compiler.h"
#include "cli/support/console.h"
#include "rules/modules/replace_dir.h"
#include "rules/rule.h"

#include <stdlib.h>

/* Returns NULL, or why it failed. */
static const char *compile_into(struct job *job, const char *folder, const char *source,
                                enum module_role role) {
    if (!source_language(source))
        return NULL;
    char *target;
    int error = module_file_compiled_path(folder, source, &target);
    if (error)
        return error_text(error);
    const char *path = job_adopt_string(job, target);
    if (file_exists(path))
        return NULL;
    struct file_contents module;
    const char *fault = module_load(job, source, role, &module);
    if (!fault && (error = file_replace(path, module.bytes, module.size, FILE_PRIVATE)))
        fault = job_printf(job, "cannot write %s: %s", path, error_text(error));
    return fault;
}

/* A source may also be what the user has compiled the module beside it from, in a way of their own. */
static bool compile_replacements(struct job *job, const char *replacements, const char *folder) {
    replace_dir files = {0};
    bool is_whole = true;
    if (replacements)
        (void)replace_dir_read(job, replacements, &files); /* the layer warns of a missing folder */
    for (uint32_t i = 0; i < files.count; i++) {
        const struct replacement_file *file = &files.items[i];
        const char *fault = *file->prefix.digits ? compile_into(job, folder, file->path, ROLE_SHADER) : NULL;
        if (!fault)
            continue;
        const char *chosen = replace_dir_find(&files, file->prefix.digits)->path;
        if (source_language(chosen))
            say_error("%s: %s", file->path, fault);
        else
            say_warning("%s: %s; %s is used", file->path, fault, chosen);
        is_whole &= !source_language(chosen);
    }
    return is_whole;
}

static void compile_for_rule(struct job *job, const char *folder, const char *source, enum module_role role) {
    const char *fault = compile_into(job, folder, source, role);
    if (fault)
        say_warning("%s: %s", source, fault);
}

bool sources_compile(struct job *job, const struct settings *settings, const char *folder) {
    struct rule_set set = {.limits_faults = true};
    rule_set_load_all(job, &set, settings->values[SETTING_RULES]);
    for (uint32_t i = 0; i < set.rules.count; i++) {
        const struct clause *replace = set.rules.items[i].clauses[RULE_REPLACE];
        const struct clause *substitute = set.rules.items[i].clauses[RULE_SUBSTITUTE];
        if (replace)
            compile_for_rule(job, folder, replace->text, ROLE_SHADER);
        for (uint32_t j = 0; substitute && j < substitute->term_count; j++)
            compile_for_rule(job, folder, substitute->terms[j].substitute.name, ROLE_SUBSTITUTE);
    }
    return compile_replacements(job, settings->values[SETTING_REPLACE_DIR], folder) &&
           compile_replacements(job, settings->values[SETTING_LIVE_REPLACE_DIR], folder);
}
