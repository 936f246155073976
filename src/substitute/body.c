/*
 * Makes a user's function ready to be copied into a shader. It gets a caller that takes plain values, and the
 * optimizer inlines everything into that, which also leaves one return and few variables:
 *
 *     int f(inout int a) { if (a < 0) return 0; return g(a); }    =>    a < 0 ? 0 : (the body of g)
 *
 * Nothing is folded, since an odd way of saying something is often the whole point of a workaround.
 */
#include "cleanup/cleanup.h"
#include "ir/read/read.h"
#include "opt/optimize.h"
#include "substitute/parts.h"

enum {
    MAX_INLINING_ROUNDS = 3, /* each may multiply the size by the inliner's budget */
};

struct preparation {
    struct user_function *function;
    uint32_t version;
};

static void clean(struct job *job, struct spv_module *module, enum pass pass) {
    uint32_t rewrites[PASS_COUNT] = {0};
    cleanups_run(job, &(struct pass_set){.enabled = UINT64_C(1) << pass}, rewrites, module);
}

static void remove_section(struct edit *edit, enum edit_section section) {
    for (struct edit_node *node = edit_first(edit, section); node; node = node->next)
        edit_remove(edit, node);
}

/* Takes away every reason for the optimizer to keep a function. */
static void remove_roots(struct edit *edit) {
    remove_section(edit, EDIT_ENTRY_POINTS);
    remove_section(edit, EDIT_MODES);
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        if (node->opcode != SpvOpFunction)
            continue;
        node->operands[SPV_FUNCTION_CONTROL] = SpvFunctionControlNoneMask;
        struct edit_node *linkage =
            edit_decoration(edit, node->result, EDIT_NONE, SpvDecorationLinkageAttributes);
        if (linkage)
            edit_remove(edit, linkage);
    }
}

static void add_caller(struct edit *edit, const struct user_function *function) {
    const struct edit_node *callee = edit_definition(edit, function->id);
    const uint32_t *types = edit_operand(edit, callee, SPV_FUNCTION_TYPE)->operands + SPV_PARAMETER_TYPES;
    uint32_t count = function->signature.parameter_count;
    uint32_t declaration[2 + MAX_PARAMETERS] = {SpvOpTypeFunction, callee->type};
    uint32_t *value_types = declaration + 2;
    for (uint32_t i = 0; i < count; i++) {
        const struct edit_node *type = edit_definition(edit, types[i]);
        value_types[i] = type->opcode == SpvOpTypePointer ? type->operands[SPV_POINTER_POINTEE] : types[i];
    }
    edit_place_after(edit, edit->tails[EDIT_CODE]);
    uint32_t caller = EDIT_EMIT(edit, SpvOpFunction, callee->type, SpvFunctionControlNoneMask,
                                edit_declare(edit, (struct edit_words){declaration, 2 + count}));
    uint32_t values[MAX_PARAMETERS], arguments[MAX_PARAMETERS];
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = values[i] = EDIT_EMIT(edit, SpvOpFunctionParameter, value_types[i]);
    EDIT_EMIT(edit, SpvOpLabel);
    for (uint32_t i = 0; i < count; i++)
        if (types[i] != value_types[i])
            arguments[i] = EDIT_EMIT(edit, SpvOpVariable, types[i], SpvStorageClassFunction);
    for (uint32_t i = 0; i < count; i++)
        if (types[i] != value_types[i])
            EDIT_EMIT(edit, SpvOpStore, arguments[i], values[i]);
    uint32_t result = EDIT_EMIT(edit, SpvOpFunctionCall, callee->type, callee->result);
    edit_add_operands(edit, edit->cursor, (struct edit_words){arguments, count});
    EDIT_EMIT(edit, SpvOpReturnValue, result);
    EDIT_EMIT(edit, SpvOpFunctionEnd);

    const uint32_t empty_name = 0;
    edit_require_capability(edit, SpvCapabilityLinkage);
    edit_append(
        edit, EDIT_DECORATIONS,
        EDIT_WORDS(SpvOpDecorate, caller, SpvDecorationLinkageAttributes, empty_name, SpvLinkageTypeExport));
}

static uint32_t count_of(struct job *job, const struct spv_module *module, uint32_t opcode) {
    uint32_t count = 0;
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst);)
        count += inst.opcode == opcode;
    return count;
}

static void inline_all(struct job *job, struct spv_module *module) {
    struct pass_set passes;
    uint32_t rewrites[PASS_COUNT] = {0};
    pass_set_parse(&passes, "inline,promote,dce,compact", NULL, 0);
    for (unsigned round = 0; count_of(job, module, SpvOpFunction) > 1; round++) {
        if (round == MAX_INLINING_ROUNDS)
            job_fail(job, VKHONE_OVER_LIMIT, "its calls cannot all be inlined");
        struct ir_builder builder = {0};
        struct ir_module ir;
        ir_read(job, module, &builder, &ir);
        *module = optimize(
            &ir, &builder,
            &(struct optimize_request){&passes, &(vkhone_options)VKHONE_OPTIONS_INIT, rewrites, NULL});
    }
}

static void check_variable(const struct edit *body, const struct edit_node *variable) {
    const char *name = edit_name(body, variable->result, EDIT_NONE);
    struct edit_node *pointee = edit_pointee(body, variable->result);
    if (!*name && pointee)
        name = edit_name(body, pointee->result, EDIT_NONE);
    if (built_in_variable(body, variable->result) && pointee && form_of(body, pointee).columns == 1)
        return;
    if (edit_storage_class(body, variable) == SpvStorageClassPrivate)
        job_fail(
            body->job, VKHONE_BAD_OPTIONS,
            "it uses the global variable '%.80s', which nothing would initialize; make that const or local",
            name);
    job_fail(body->job, VKHONE_BAD_OPTIONS,
             "it uses '%.80s', but may use no resources, inputs or outputs other than built-in inputs that "
             "are scalars or vectors",
             name);
}

static void check_global(const struct edit *body, const struct edit_node *node) {
    switch (node->opcode) {
    case SpvOpVariable:
        check_variable(body, node);
        return;
    case SpvOpTypePointer:
        if (edit_storage_class(body, node) == SpvStorageClassPhysicalStorageBuffer)
            job_fail(body->job, VKHONE_BAD_OPTIONS, "it uses a buffer reference, but may use no resources");
        return;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstantComposite:
    case SpvOpSpecConstantOp:
        job_fail(body->job, VKHONE_BAD_OPTIONS,
                 "it uses a specialization constant, which no pipeline would set");
    default:
        if (edit_decoration(body, node->result, EDIT_NONE, SpvDecorationBuiltIn))
            job_fail(body->job, VKHONE_BAD_OPTIONS, "it uses its own module's workgroup size");
    }
}

static void mark_uses(const struct edit *body, const struct edit_node *node, bool *is_used,
                      u32_vector *positions) {
    is_used[node->type] = true;
    edit_id_positions(body, node, positions);
    for (uint32_t i = 0; i < positions->count; i++)
        is_used[edit_operand(body, node, positions->items[i])->result] = true;
}

/* The optimizer keeps resources and specialization constants even when they are unused. */
static void keep_used_globals(struct edit *body) {
    bool *is_used = JOB_NEW(body->job, bool, body->ids.count);
    u32_vector positions = {0};
    for (struct edit_node *node = edit_first(body, EDIT_CODE); node; node = node->next) {
        if (node->opcode == SpvOpLine || node->opcode == SpvOpNoLine)
            edit_remove(body, node);
        else
            mark_uses(body, node, is_used, &positions);
    }
    for (struct edit_node *node = body->tails[EDIT_GLOBALS]; node->previous; node = node->previous) {
        if (node->result && is_used[node->result]) {
            check_global(body, node);
            mark_uses(body, node, is_used, &positions);
        } else {
            cleanup_remove(body, node);
        }
    }
    remove_section(body, EDIT_DEBUG);
}

static bool only_computes(const struct edit *body, const struct edit_node *node) {
    switch (node->opcode) {
    case SpvOpExtInst:
        return edit_glsl_instruction(body, node) != 0;
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpFunctionEnd:
    case SpvOpLabel:
    case SpvOpPhi:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpUnreachable:
    case SpvOpVariable:
    case SpvOpStore:
    case SpvOpCopyMemory:
        return true;
    case SpvOpReturnValue:
        return node->next && node->next->opcode == SpvOpFunctionEnd;
    default:
        return spv_effects(node->opcode) & SPV_REMOVABLE;
    }
}

static void check_code(const struct edit *body) {
    bool returns = false;
    for (const struct edit_node *node = edit_first(body, EDIT_CODE); node; node = node->next) {
        if (!only_computes(body, node))
            job_fail(body->job, VKHONE_BAD_OPTIONS, "it has %s, but may only compute its result",
                     node->opcode == SpvOpExtInst ? "an extended instruction outside GLSL.std.450"
                                                  : spv_opcode(node->opcode)->name);
        returns |= node->opcode == SpvOpReturnValue;
    }
    if (!returns)
        job_fail(body->job, VKHONE_BAD_OPTIONS, "it never returns");
}

static void prepare(struct job *job, void *context) {
    const struct preparation *preparation = context;
    struct user_function *function = preparation->function;
    struct spv_module module = function->module;
    job_spend(job, module.word_count);
    clean(job, &module, PASS_STRIP_NONSEMANTIC);
    struct edit *edit = edit_open(job, &module);
    remove_roots(edit);
    add_caller(edit, function);
    module = edit_write(edit);
    edit_close(edit);

    /* The optimizer then makes nothing that the shader's version lacks. */
    module.version = preparation->version < module.version ? preparation->version : module.version;
    inline_all(job, &module);
    edit = edit_open(job, &module);
    keep_used_globals(edit);
    check_code(edit);
    module = edit_write(edit);
    edit_close(edit);
    clean(job, &module, PASS_TRIM_CAPABILITIES);
    function->body = edit_open(job, &module);
}

struct edit *function_body(struct job *job, struct user_function *function, uint32_t version) {
    if (!function->body && !job_try(job, prepare, &(struct preparation){function, version}))
        blame(job, function->source, function->name);
    return function->body;
}
