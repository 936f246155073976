/*
 * Finds the fields that must not be frozen. A driver may round an expression differently once an operand is a
 * constant, and two passes that draw the same geometry have to agree to the bit.
 *
 * The search goes back from the stores to such outputs, through operands and variables. It does not enter
 * conditions or indices, which choose among values and round nothing.
 */
#include "opt/freeze/pins.h"

#include "opt/analysis/alias.h"

struct search {
    struct fields *fields;
    bool *is_pinned; /* by field */

    /* Variables whose contents matter: globals by index, and the members of each that do, as a mask. */
    u32_vector members;
    bool has_grown;

    const struct ir_body *body;
    bool *matters; /* by position; for a pointer, what is stored through it does */
};

static void add_members(struct search *search, ir_value variable, uint32_t members) {
    uint32_t *entry = vector_entry(search->fields->module->job, &search->members, ir_global_index(variable));
    search->has_grown |= (*entry | members) != *entry;
    *entry |= members;
}

static uint32_t member_bit(uint32_t member) {
    return member < 32 ? 1U << member : UINT32_MAX;
}

/* An output block may come in an array, with an element for each vertex. */
static ir_value block_type_of(const struct ir_module *module, ir_value variable) {
    ir_value type = ir_pointee(module, ir_global(module, variable)->type);
    return ir_op_of(module, type) == SpvOpTypeArray ? ir_part_type(module, type, 0) : type;
}

static void find_outputs(struct search *search, bool pins_position) {
    const struct ir_module *module = search->fields->module;
    for (uint32_t i = 0; i < module->decorations.count; i++) {
        const struct ir_decoration *decoration = &module->decorations.items[i];
        bool is_position =
            decoration->words[0] == SpvDecorationBuiltIn && decoration->words[1] == SpvBuiltInPosition;
        if (decoration->words[0] != SpvDecorationInvariant && !(is_position && pins_position))
            continue;
        ir_value target = module->value_of_id[decoration->target];
        job_spend(module->job, module->variables.count);
        for (uint32_t j = 0; j < module->variables.count; j++) {
            ir_value variable = module->variables.items[j];
            if (ir_storage_class(module, ir_global(module, variable)->type) == SpvStorageClassOutput &&
                (variable == target || block_type_of(module, variable) == target))
                add_members(search, variable,
                            variable == target ? UINT32_MAX : member_bit(decoration->member));
        }
    }
}

/* The members of a global that a pointer may lead into. */
static uint32_t members_at(const struct search *search, ir_value pointer, ir_value variable) {
    const struct ir_module *module = search->fields->module;
    const struct ir_inst *chain = ir_def(module, search->body, pointer);
    ir_value block = block_type_of(module, variable);
    uint32_t position = SPV_CHAIN_INDICES + (block != ir_pointee(module, ir_global(module, variable)->type));
    uint32_t member;
    bool is_known = ir_op_of(module, block) == SpvOpTypeStruct && ir_is_chain(chain->op) &&
                    chain->operands[SPV_POINTER] == variable && position < chain->count &&
                    ir_constant_index(module, chain->operands[position], &member);
    return is_known ? member_bit(member) : UINT32_MAX;
}

static bool target_matters(const struct search *search, ir_value pointer) {
    ir_value root = alias_root(search->body, pointer);
    if (!ir_is_global(root))
        return search->matters[root];
    uint32_t index = ir_global_index(root);
    return index < search->members.count && search->members.items[index] & members_at(search, pointer, root);
}

static void pin_covered(struct search *search, const struct path *path) {
    job_spend(search->fields->module->job, search->fields->list.count / 4);
    for (uint32_t i = 0; i < search->fields->list.count; i++)
        search->is_pinned[i] |= path_may_cover(path, &search->fields->list.items[i]);
}

static void mark(struct search *search, ir_value value) {
    const struct ir_module *module = search->fields->module;
    struct path path = {0};
    if (ir_pointee(module, ir_def(module, search->body, value)->type)) {
        if (fields_path_of(search->fields, search->body, value, &path))
            pin_covered(search, &path);
        ir_value root = alias_root(search->body, value);
        if (ir_is_global(root))
            add_members(search, root, members_at(search, value, root));
        value = root;
    }
    if (!ir_is_global(value)) {
        search->has_grown |= !search->matters[value];
        search->matters[value] = true;
    }
}

/* What goes into a call that stayed, or comes out of one, is taken to matter. */
static bool inst_matters(const struct search *search, uint32_t position) {
    const struct ir_module *module = search->fields->module;
    const struct ir_inst *inst = &search->body->insts.items[position];
    if (search->matters[position] || inst->op == SpvOpFunctionCall || inst->op == SpvOpReturnValue)
        return true;
    if (inst->flags & SPV_REMOVABLE)
        return false;
    IR_FOR_VALUES (i, inst)
        if (ir_pointee(module, ir_def(module, search->body, inst->operands[i])->type) &&
            target_matters(search, inst->operands[i]))
            return true;
    return false;
}

static void sweep(struct search *search) {
    job_spend(search->fields->module->job, search->body->insts.count);
    for (uint32_t i = search->body->insts.count - 1; i; i--) {
        const struct ir_inst *inst = &search->body->insts.items[i];
        search->matters[i] |= inst->op == SpvOpFunctionParameter;
        if (!inst_matters(search, i))
            continue;
        IR_FOR_VALUES (j, inst)
            if (!(inst->op == SpvOpSelect && j == SPV_SELECT_CONDITION) &&
                !(inst->op == SpvOpStore && j == SPV_POINTER))
                mark(search, inst->operands[j]);
    }
}

bool *pins_find(struct fields *fields, const u32_vector *functions, bool pins_position) {
    const struct ir_module *module = fields->module;
    struct search search = {.fields = fields,
                            .is_pinned = JOB_NEW(module->job, bool, fields->list.count + 1)};
    bool **matters = JOB_NEW(module->job, bool *, functions->count);
    for (find_outputs(&search, pins_position); search.has_grown;) {
        search.has_grown = false;
        for (uint32_t i = 0; i < functions->count; i++) {
            search.body = &module->functions.items[functions->items[i]].body;
            if (!matters[i])
                matters[i] = JOB_NEW(module->job, bool, search.body->insts.count);
            search.matters = matters[i];
            sweep(&search);
        }
    }
    return search.is_pinned;
}
