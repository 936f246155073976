#include "cli/sources/compiler.h"

#include "cli/support/console.h"
#include "cli/support/file_kind.h"
#include "host/text.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/process.h"

#include <errno.h>
#include <stdlib.h>

#define OUTPUT "compiled.spv"
#define ASSEMBLY_VERSION "; Version: "

/* The compiler works on a copy in a folder of its own, since it takes neither a byte-order mark nor UTF-16.
 */
struct compilation {
    struct job *job;
    const char *path, *folder, *text;
    const char *code; /* the text with its comments blanked out */
    enum source_language language;
    enum module_role role;
    char *said;
};

/* The oldest that takes a source is used, since nothing tells which the application has asked for. */
static const char *const targets[] = {"vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"};

static const char *without_comments(struct job *job, const char *text) {
    char *code = job_printf(job, "%s", text);
    for (char *at = code; (at = strchr(at, '/'));) {
        const char *end = at[1] == '/'   ? at + strcspn(at, "\r\n")
                          : at[1] == '*' ? strstr(at + 2, "*/")
                                         : NULL;
        if (end)
            memset(at, ' ', (size_t)(end - at) + (at[1] == '*' ? strlen("*/") : 0));
        at++;
    }
    return code;
}

static bool has_main(const char *code) {
    static const char spaces[] = " \t\r\n";
    for (const char *at = code; (at = strstr(at, "main")); at++) {
        const char *after = at + strlen("main");
        if (at > code && strchr(spaces, at[-1]) && after[strspn(after, spaces)] == '(')
            return true;
    }
    return false;
}

/* For a name such as x.glsl. A wrong guess is caught when the module is compared with the original. */
static const char *stage_in_text(const struct compilation *compilation) {
    static const struct {
        const char *mark, *stage;
    } marks[] = {
        {"SetMeshOutput", "mesh"}, {"EmitMeshTasks", "task"},  {"local_size_", "comp"},
        {"numthreads", "comp"},    {"EmitVertex", "geom"},     {"maxvertexcount", "geom"},
        {"gl_TessCoord", "tese"},  {"gl_TessLevel", "tesc"},   {"SV_Target", "frag"},
        {"SV_Depth", "frag"},      {"gl_Frag", "frag"},        {"gl_Position", "vert"},
        {"SV_Position", "vert"},   {"gl_VertexIndex", "vert"}, {"gl_InstanceIndex", "vert"},
        {"gl_Base", "vert"},       {"gl_DrawID", "vert"},      {"gl_FrontFacing", "frag"},
        {"gl_PointCoord", "frag"}, {"gl_Sample", "frag"},      {"gl_Helper", "frag"},
        {"dFd", "frag"},           {"fwidth", "frag"},         {"location", "frag"},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (string_contains_in_any_case(compilation->code, marks[i].mark))
            return marks[i].stage;
    return "comp";
}

static void add_glslang_arguments(const struct compilation *compilation, string_vector *arguments) {
    struct job *job = compilation->job;
    const char *stage = source_stage(compilation->path);
    const char *absolute = job_adopt_string(job, path_absolute(compilation->path));
    const char *includes = job_printf(job, "-I%.*s", (int)(path_name(absolute) - absolute), absolute);
    const char *const common[] = {"-V", "-S", stage ? stage : stage_in_text(compilation), includes};
    const char *const for_hlsl[] = {"-D", "-e", "main"};
    const char *const for_substitute[] = {"--keep-uncalled", "-Od"};
    VECTOR_APPEND(job, *arguments, common, COUNT_OF(common));
    if (compilation->language == SOURCE_HLSL)
        VECTOR_APPEND(job, *arguments, for_hlsl, COUNT_OF(for_hlsl));
    if (compilation->role == ROLE_SUBSTITUTE)
        VECTOR_APPEND(job, *arguments, for_substitute, COUNT_OF(for_substitute));
}

static const char *tool_for(enum source_language language) {
    return language == SOURCE_ASSEMBLY ? "spirv-as" : "glslangValidator";
}

/* Returns 0 or an errno value, which is EINVAL if the tool ran and failed. */
static int run_tool(struct compilation *compilation, const char *target) {
    struct job *job = compilation->job;
    const char *const common[] = {tool_for(compilation->language),
                                  "--target-env",
                                  target,
                                  "-o",
                                  OUTPUT,
                                  job_printf(job, "./%s", path_name(compilation->path))};
    string_vector arguments = {0};
    VECTOR_APPEND(job, arguments, common, COUNT_OF(common));
    if (compilation->language != SOURCE_ASSEMBLY)
        add_glslang_arguments(compilation, &arguments);
    VECTOR_PUSH(job, arguments, NULL);
    const char *log = job_printf(job, "%s/log", compilation->folder);
    struct process *process;
    int error = process_start(&(struct process_request){.arguments = (char *const *)arguments.items,
                                                        .folder = compilation->folder,
                                                        .input = null_device_path,
                                                        .output = log,
                                                        .errors = log},
                              &process);
    if (error || process_finish(process).status == 0)
        return error;
    char *said;
    if (text_read_file(log, &said) == 0)
        compilation->said = job_adopt_string(job, said);
    return EINVAL;
}

static int run_for_oldest_target(struct compilation *compilation) {
    const char *stated = strstr(compilation->text, ASSEMBLY_VERSION);
    if (stated && compilation->language == SOURCE_ASSEMBLY)
        return run_tool(compilation,
                        job_printf(compilation->job, "spv%.3s", stated + strlen(ASSEMBLY_VERSION)));
    int error = EINVAL;
    for (size_t i = 0; i < COUNT_OF(targets) && error == EINVAL; i++)
        error = run_tool(compilation, targets[i]);
    return error;
}

static const char *completed(const struct compilation *compilation) {
    const char *text = compilation->text;
    if (compilation->role != ROLE_SUBSTITUTE || compilation->language == SOURCE_ASSEMBLY)
        return text;
    bool has_version = compilation->language == SOURCE_HLSL || strstr(compilation->code, "#version");
    return job_printf(compilation->job, "%s%s\n%s", has_version ? "" : "#version 460\n#line 1\n", text,
                      has_main(compilation->code) ? "" : "void main() {}\n");
}

static const char *compile_in_folder(struct compilation *compilation, struct file_contents *module) {
    struct job *job = compilation->job;
    const char *text = completed(compilation), *tool = tool_for(compilation->language);
    int error = file_replace(job_printf(job, "%s/%s", compilation->folder, path_name(compilation->path)),
                             text, strlen(text), FILE_PRIVATE);
    if (error)
        return job_printf(job, "cannot write in %s: %s", compilation->folder, error_text(error));
    error = run_for_oldest_target(compilation);
    if (error == EINVAL) {
        for (const char *line; (line = string_cut(&compilation->said, "\n"));)
            if (*line)
                say("%s", line);
        return job_printf(job, "%s could not compile it", tool);
    }
    if (error)
        return job_printf(job, "compiling it takes %s, which %s", tool,
                          error == ENOENT ? "is not installed" : "cannot be run");
    error = file_read(job_printf(job, "%s/" OUTPUT, compilation->folder), MODULE_FILE_LIMIT, module);
    return error ? job_printf(job, "%s left no module: %s", tool, error_text(error)) : NULL;
}

static const char *compile(struct job *job, const char *path, enum module_role role,
                           struct file_contents *module) {
    char *text, *folder;
    int error = text_read_file(path, &text);
    if (error)
        return error_text(error);
    struct compilation compilation = {.job = job,
                                      .path = path,
                                      .text = job_adopt_string(job, text),
                                      .language = source_language(path),
                                      .role = role};
    compilation.code = without_comments(job, compilation.text);
    error = folder_make_temporary(&folder);
    if (error)
        return job_printf(job, "cannot make a temporary folder: %s", error_text(error));
    compilation.folder = job_adopt_string(job, folder);
    const char *fault = compile_in_folder(&compilation, module);
    (void)folder_remove(compilation.folder);
    return fault;
}

static const char *read_binary(const char *path, struct file_contents *module) {
    struct file file;
    int error = file_open(&file, path, FILE_READ); /* which may be a pipe */
    if (!error) {
        error = file_read_rest(file, MODULE_FILE_LIMIT, module);
        (void)file_close(file);
    }
    return error ? error_text(error) : file_kind_mistaken(module->bytes, module->size);
}

const char *module_load(struct job *job, const char *path, enum module_role role,
                        struct file_contents *module) {
    struct file_contents file = {0};
    const char *fault = source_language(path) ? compile(job, path, role, &file) : read_binary(path, &file);
    *module =
        (struct file_contents){fault ? NULL : job_copy(job, file.bytes, file.size, 1), fault ? 0 : file.size};
    free(file.bytes);
    return fault;
}
