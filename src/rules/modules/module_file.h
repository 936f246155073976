/*
 * The files that users give as replacements and substitutes. The layer compiles nothing, so the command line
 * compiles the sources among them before it runs a program, into a folder that it names in a variable.
 */
#pragma once

#include "base/job.h"
#include "os/file.h"

#define RUN_COMPILED_VARIABLE "VKHONE_RUN_COMPILED"

enum {
    MODULE_FILE_LIMIT = 64 << 20
};

enum source_language {
    SOURCE_NONE,
    SOURCE_GLSL,
    SOURCE_HLSL,
    SOURCE_ASSEMBLY,
};

/* These go by the name, such as x.frag, x.frag.hlsl, x.glsl or x.spvasm. The stage is glslang's, or NULL. */
enum source_language source_language(const char *path);
const char *source_stage(const char *path);

/* Where in `folder` a source's module belongs, for the caller to free. Returns 0 or an errno value. */
int module_file_compiled_path(const char *folder, const char *source, char **path);

enum module_role {
    ROLE_SHADER,
    ROLE_SUBSTITUTE, /* its uncalled functions are the point, and it needs no #version or main */
};

/* Reads a module into the job. Returns NULL, or why there is none. */
typedef const char *module_loader(struct job *job, const char *path, enum module_role role,
                                  struct file_contents *module);

/* For a source, this gives the module that the command line has compiled. */
module_loader module_file_load;

/* The same, for the caller to free. The text is static. */
const char *module_file_read(const char *path, struct file_contents *module);
