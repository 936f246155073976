#include "rules/modules/module_file.h"

#include "host/hash.h"
#include "os/environment.h"
#include "os/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

const char *source_stage(const char *path) {
    static const char *const stages[] = {"vert", "frag", "comp", "geom",  "tesc",  "tese",  "task",
                                         "mesh", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"};
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        char alone[sizeof "*.rahit"], with_language[sizeof "*.rahit.[gh]lsl"];
        (void)snprintf(alone, sizeof alone, "*.%s", stages[i]);
        (void)snprintf(with_language, sizeof with_language, "*.%s.[gh]lsl", stages[i]);
        if (string_matches_glob(path_name(path), alone) ||
            string_matches_glob(path_name(path), with_language))
            return stages[i];
    }
    return NULL;
}

enum source_language source_language(const char *path) {
    const char *name = path_name(path);
    if (string_matches_glob(name, "*.spv"))
        return SOURCE_NONE;
    if (string_matches_glob(name, "*.spvasm"))
        return SOURCE_ASSEMBLY;
    if (string_matches_glob(name, "*.hlsl"))
        return SOURCE_HLSL;
    return string_matches_glob(name, "*.glsl") || source_stage(name) ? SOURCE_GLSL : SOURCE_NONE;
}

/* A source that is edited while the program runs no longer has a module, and so never a stale one. */
int module_file_compiled_path(const char *folder, const char *source, char **path) {
    struct file_contents text;
    int error = file_read(source, MODULE_FILE_LIMIT, &text);
    if (error)
        return error;
    struct hash hash = hash_extend_string(hash_bytes(text.bytes, text.size), path_name(source));
    free(text.bytes);
    *path = string_printf("%s/%s.spv", folder, hash_text(hash).digits);
    return *path ? 0 : ENOMEM;
}

const char *module_file_read(const char *path, struct file_contents *module) {
    *module = (struct file_contents){0};
    if (!source_language(path)) {
        int error = file_read(path, MODULE_FILE_LIMIT, module);
        return error ? error_text(error) : NULL;
    }
    const char *folder = environment_get(RUN_COMPILED_VARIABLE);
    if (!folder)
        return "it is source text, which is compiled only when vkhone starts the program";
    char *compiled = NULL;
    int error = module_file_compiled_path(folder, path, &compiled);
    if (!error)
        error = file_read(compiled, MODULE_FILE_LIMIT, module);
    free(compiled);
    return !error            ? NULL
           : error == ENOENT ? "it was not compiled at the start, as it is now"
                             : error_text(error);
}

const char *module_file_load(struct job *job, const char *path, enum module_role role,
                             struct file_contents *module) {
    (void)role;
    struct file_contents file;
    const char *fault = module_file_read(path, &file);
    *module =
        (struct file_contents){fault ? NULL : job_copy(job, file.bytes, file.size, 1), fault ? 0 : file.size};
    free(file.bytes);
    return fault;
}
