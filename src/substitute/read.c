/* Finds the replace_ functions in the user's modules. */
#include "spv/operands.h"
#include "substitute/parts.h"

#define PREFIX "replace_"

enum {
    MAX_MODULE_BYTES = 4 << 20,
    MAX_FUNCTIONS = 256,
};

struct reading {
    struct substitutes *substitutes;
    const vkhone_substitute *given;
    const char *function; /* the one that is being read, or NULL */
};

void blame(struct job *job, const char *source, const char *function) {
    char reason[JOB_REASON_SIZE];
    memcpy(reason, job->reason, sizeof reason);
    job_fail(job, job->status == VKHONE_NO_MEMORY ? job->status : VKHONE_BAD_OPTIONS, "%.200s%s%.100s%s%s",
             source ? source : "", source ? ": " : "", function ? function : "", function ? ": " : "",
             reason);
}

/* glslang appends the types of the parameters, after a '('. A library may have only its exported names. */
static const char *name_of(const struct edit *edit, uint32_t function) {
    const struct edit_node *linkage =
        edit_decoration(edit, function, EDIT_NONE, SpvDecorationLinkageAttributes);
    const char *full = edit_name(edit, function, EDIT_NONE);
    if (!*full && linkage)
        full = edit_string(edit, linkage, SPV_DECORATE_VALUE);
    size_t length = strcspn(full, "(");
    return memcpy(JOB_NEW(edit->job, char, length + 1), full, length);
}

static struct signature signature_of(const struct edit *edit, const struct edit_node *function) {
    const struct edit_node *type = edit_operand(edit, function, SPV_FUNCTION_TYPE);
    struct signature signature = {0};
    if (type->opcode != SpvOpTypeFunction || edit_word(edit, type, SPV_RETURN_TYPE) != function->type)
        spv_malformed(edit->job, function->offset, "OpFunction does not agree with its type");
    if (type->operand_count > SPV_PARAMETER_TYPES + MAX_PARAMETERS)
        job_fail(edit->job, VKHONE_BAD_OPTIONS, "it has more than %d parameters", MAX_PARAMETERS);
    signature_set_result(&signature, edit, edit_definition(edit, function->type));
    for (uint32_t i = SPV_PARAMETER_TYPES; i < type->operand_count; i++) {
        struct edit_node *parameter = edit_operand(edit, type, i);
        if (parameter->opcode == SpvOpTypePointer &&
            edit_storage_class(edit, parameter) == SpvStorageClassFunction)
            parameter = edit_operand(edit, parameter, SPV_POINTER_POINTEE);
        signature.parameters[signature.parameter_count++] = form_of(edit, parameter);
    }
    return signature;
}

static void read_module(struct job *job, void *context) {
    struct reading *reading = context;
    struct substitutes *substitutes = reading->substitutes;
    const vkhone_substitute *given = reading->given;
    if (given->size > MAX_MODULE_BYTES)
        job_fail(job, VKHONE_OVER_LIMIT, "the module exceeds the limit of %d MiB", MAX_MODULE_BYTES >> 20);
    struct spv_module module = spv_open(job, given->code, given->code ? given->size : 0);
    spv_limit_bound(job, &module);
    struct edit *edit = edit_open(job, &module);
    uint32_t earlier = substitutes->functions.count;
    for (const struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        const char *name = node->opcode == SpvOpFunction ? name_of(edit, node->result) : "";
        if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
            continue;
        if (substitutes->functions.count == MAX_FUNCTIONS)
            job_fail(job, VKHONE_OVER_LIMIT, "there are more than %d functions", MAX_FUNCTIONS);
        reading->function = name;
        struct user_function function = {.name = name,
                                         .source = given->name,
                                         .module = module,
                                         .id = node->result,
                                         .operation = operation_named(job, name + strlen(PREFIX)),
                                         .signature = signature_of(edit, node)};
        operation_check(job, function.operation, &function.signature);
        VECTOR_PUSH(job, substitutes->functions, function);
        reading->function = NULL;
    }
    if (substitutes->functions.count == earlier)
        job_fail(job, VKHONE_BAD_OPTIONS,
                 "it has no function named " PREFIX "NAME; compile it with glslang's --keep-uncalled, and "
                 "do not optimize it or strip its names");
    edit_close(edit);
}

struct substitutes *substitutes_read(struct job *job, const vkhone_options *options) {
    struct substitutes *substitutes = JOB_NEW(job, struct substitutes, 1);
    substitutes->job = job;
    substitutes->missing_capabilities = options->missing_capabilities;
    if (!options->substitutes)
        job_fail(job, VKHONE_BAD_OPTIONS, "substitutes is NULL");
    for (size_t i = 0; i < options->substitute_count; i++) {
        struct reading reading = {substitutes, &options->substitutes[i], NULL};
        if (!job_try(job, read_module, &reading))
            blame(job, reading.given->name, reading.function);
    }
    return substitutes;
}

void substitutes_check(struct substitutes *substitutes) {
    for (uint32_t i = 0; i < substitutes->functions.count; i++)
        function_body(substitutes->job, &substitutes->functions.items[i], SPV_VERSION_1_6);
}
