/* Makes SPIR-V of the user's GLSL, HLSL or assembly, by running glslang or spirv-as. For the main thread. */
#pragma once

#include "base/job.h"
#include "os/file.h"

enum module_role {
    ROLE_SHADER,
    ROLE_SUBSTITUTE, /* its uncalled functions are the point, and it needs no #version or main */
};

/*
 * Reads a module into the job, and compiles it first if its name is that of a source. Returns NULL, or why
 * there is no module; the compiler's own errors have been shown by then.
 */
const char *module_load(struct job *job, const char *path, enum module_role role, struct file_contents *module);
