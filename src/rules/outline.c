#include "rules/outline.h"

#include "os/strings.h"
#include "spv/operands.h"

#include <string.h>

enum {
    LONGEST_NAME = 255,

    /* Operands. */
    ENTRY_POINT_MODEL = 0,
    ENTRY_POINT_NAME = 2,
    SOURCE_FILE = 2,
};

struct named_string {
    uint32_t id;
    const char *text;
};

struct outlining {
    const void *code;
    size_t size;
    VECTOR(struct named_string) strings;
    uint32_t source_file;
    struct shader_outline outline;
};

/* Strings also hold whole source texts. */
static bool could_be_name(const char *text) {
    return *text && string_length_up_to(text, LONGEST_NAME + 1) <= LONGEST_NAME && !strchr(text, '\n');
}

static void read_opening(struct job *job, void *context) {
    struct outlining *outlining = context;
    struct spv_module module = spv_open(job, outlining->code, outlining->size);
    for (struct spv_inst inst = {0}; spv_next(job, &module, &inst) && inst.opcode != SpvOpFunction;) {
        if (inst.opcode == SpvOpEntryPoint)
            VECTOR_PUSH(job, outlining->outline.entry_points,
                        (struct outlined_entry_point){inst.operands[ENTRY_POINT_MODEL],
                                                      spv_string(job, &inst, ENTRY_POINT_NAME)});
        if (inst.opcode == SpvOpString && could_be_name(spv_string(job, &inst, 0)))
            VECTOR_PUSH(job, outlining->strings,
                        (struct named_string){inst.result, spv_string(job, &inst, 0)});
        if (inst.opcode == SpvOpSource && inst.operand_count > SOURCE_FILE && !outlining->source_file)
            outlining->source_file = inst.operands[SOURCE_FILE];
    }
}

struct shader_outline shader_outline(struct job *job, const void *code, size_t size) {
    struct outlining outlining = {.code = code, .size = size, .outline.source = ""};
    (void)job_try(job, read_opening, &outlining);
    for (uint32_t i = 0; i < outlining.strings.count; i++)
        if (i == 0 || outlining.strings.items[i].id == outlining.source_file)
            outlining.outline.source = outlining.strings.items[i].text;
    return outlining.outline;
}

char *shader_source_name(const void *code, size_t size) {
    struct job job;
    job_init(&job, NULL);
    char *name = string_copy(shader_outline(&job, code, size).source);
    job_finish(&job);
    return name;
}

/* Whatever shows a shader its subgroup takes a capability, and each of those has one of these in its name. */
static bool shows_subgroups(uint32_t capability) {
    static const char *const marks[] = {"Group", "Subgroup",   "Cooperative",
                                        "Quad",  "SMBuiltins", "CoreBuiltins"};
    const struct spv_enumerant *known = spv_enumerant(&spv_kinds[SpvKindCapability], capability);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (!known || strstr(known->name, marks[i]))
            return true;
    return false;
}

static void require_no_subgroups(struct job *job, void *context) {
    const struct outlining *outlining = context;
    struct spv_module module = spv_open(job, outlining->code, outlining->size);
    for (struct spv_inst inst = {0}; spv_next(job, &module, &inst) && inst.opcode == SpvOpCapability;)
        if (shows_subgroups(inst.operands[0]))
            job_fail(job, VKHONE_UNSUPPORTED, "it can observe its subgroup");
}

bool shader_ignores_subgroups(const void *code, size_t size) {
    struct job job;
    job_init(&job, NULL);
    bool ignores = job_try(&job, require_no_subgroups, &(struct outlining){.code = code, .size = size});
    job_finish(&job);
    return ignores;
}
