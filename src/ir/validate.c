/*
 * The flow is checked in two passes. The first follows the markers, and builds a dominator tree from the
 * edges alone, so that it shares no reasoning with the builder. The second holds each use against that tree.
 */
#include "ir/validate.h"

#include "base/dominance.h"
#include "ir/globals.h"

/* What is known of one position. */
struct point {
    uint32_t block;     /* in the dominator tree */
    uint32_t loop;      /* the opener of the innermost loop around it */
    uint32_t expires;   /* a pointer into a variable that a loop holds: the end of that loop */
    uint32_t edges;     /* a label: those that have been met */
    uint32_t dominator; /* a label: the common one of those edges */
    uint32_t marker;    /* an opener: the latest marker of its scope, while that is open */
};

struct validator {
    struct job *job;
    const struct ir_module *module;
    const struct ir_body *body;
    const struct ir_inst *insts;
    struct point *points;
    struct dominance dominance;
    u32_vector openers;
    uint32_t block; /* 0 where control cannot be */
    uint32_t loop;
};

static void require(struct job *job, bool holds, uint32_t position, const char *fault) {
    if (!holds)
        job_fail(job, VKHONE_INTERNAL_ERROR, "instruction %u %s", position, fault);
}

/* ---- Markers and edges ---- */

static bool may_follow(uint32_t marker, uint32_t next) {
    switch (marker) {
    case IR_IF:
        return next == IR_ELSE;
    case IR_LOOP:
        return next == IR_CONTINUING;
    case IR_SWITCH:
        return next == IR_CASE;
    case IR_CASE:
        return next == IR_CASE || next == IR_END;
    default:
        return next == IR_END;
    }
}

static void check_link(const struct validator *validator, uint32_t marker) {
    const struct ir_inst *inst = &validator->insts[marker];
    require(validator->job,
            inst->link > marker && inst->link < validator->body->insts.count &&
                may_follow(inst->op, validator->insts[inst->link].op),
            marker, "does not link to its scope's next marker");
}

static void add_edge(struct validator *validator, uint32_t from, uint32_t label, uint32_t number) {
    struct point *point = &validator->points[label];
    require(validator->job, number == point->edges++, from, "has the wrong edge number");
    point->dominator = dominance_common(validator->job, &validator->dominance, point->dominator,
                                        validator->points[from].block);
}

static void check_phi_counts(const struct validator *validator, uint32_t label, uint32_t edges) {
    for (uint32_t phi = label + 1, end = ir_phis_end(validator->body, label); phi < end; phi++)
        require(validator->job, ir_is_removed(&validator->insts[phi]) || validator->insts[phi].count == edges,
                phi, "does not have one operand for each edge");
}

static void open_scope(struct validator *validator, uint32_t opener) {
    const struct ir_inst *insts = validator->insts;
    require(validator->job, insts[opener].scope == opener, opener, "names another scope than its own");
    for (uint32_t marker = opener; insts[marker].op != IR_END; marker = insts[marker].link) {
        check_link(validator, marker);
        uint32_t label = insts[marker].link;
        if (insts[label].op == IR_ELSE || insts[label].op == IR_CASE)
            add_edge(validator, opener, label, IR_EDGE_ENTRY);
    }
    VECTOR_PUSH(validator->job, validator->openers, opener);
    require(validator->job, validator->openers.count <= validator->body->depth, opener,
            "is deeper than the body's depth");
    validator->points[opener].marker = opener;
    if (insts[opener].op == IR_LOOP) {
        check_phi_counts(validator, opener, IR_EDGE_BACK + 1);
        validator->loop = opener;
    }
    validator->block = insts[opener].op == IR_SWITCH
                           ? 0
                           : dominance_add_block(validator->job, &validator->dominance, validator->block);
}

static void reach_label(struct validator *validator, uint32_t label) {
    const struct ir_inst *inst = &validator->insts[label];
    const struct point *point = &validator->points[label];
    require(validator->job, validator->openers.count && inst->scope == VECTOR_LAST(validator->openers), label,
            "does not belong to the innermost scope");
    struct point *scope = &validator->points[inst->scope];
    require(validator->job, validator->insts[scope->marker].link == label, label,
            "is not linked to by the marker before it");
    scope->marker = label;
    if (inst->op == IR_END) {
        validator->openers.count--;
        validator->loop = scope->loop;
        scope->marker = 0;
    }
    check_phi_counts(validator, label, point->edges);
    validator->block =
        point->edges ? dominance_add_block(validator->job, &validator->dominance, point->dominator) : 0;
}

static bool may_exit(const struct validator *validator, const struct ir_inst *exit) {
    const struct ir_inst *insts = validator->insts;
    uint32_t marker = validator->points[exit->scope].marker;
    bool is_innermost = exit->scope == VECTOR_LAST(validator->openers);
    if (exit->op == IR_REPEAT)
        return is_innermost && insts[marker].op == IR_CONTINUING && exit->link == insts[marker].link;
    bool to_end = exit->link < validator->body->insts.count && insts[exit->link].op == IR_END &&
                  insts[exit->link].scope == exit->scope;
    if (insts[exit->scope].op == IR_IF)
        return is_innermost && to_end;
    return to_end || exit->link == insts[marker].link;
}

static void leave(struct validator *validator, uint32_t position) {
    const struct ir_inst *exit = &validator->insts[position];
    require(validator->job, exit->scope < position && validator->points[exit->scope].marker, position,
            "leaves a scope that is not open");
    bool has_edge = exit->op == IR_EXIT || exit->operands[IR_CONDITION];
    uint32_t marker = validator->points[exit->scope].marker;
    require(validator->job,
            has_edge ? may_exit(validator, exit)
                     : exit->scope == VECTOR_LAST(validator->openers) &&
                           validator->insts[marker].op == IR_CONTINUING,
            position, "goes to a label that it may not name");
    if (has_edge)
        add_edge(validator, position, exit->link,
                 exit->operands[exit->op == IR_EXIT ? IR_EXIT_EDGE : IR_REPEAT_EDGE]);
    validator->block = 0;
}

static void follow_markers(struct validator *validator) {
    struct job *job = validator->job;
    bool takes_phis = false;
    for (uint32_t i = 1; i < validator->body->insts.count; i++) {
        const struct ir_inst *inst = &validator->insts[i];
        validator->points[i].block = validator->block;
        validator->points[i].loop = validator->loop;
        if (ir_is_label(inst->op)) {
            require(job, !validator->block, i, "is a marker that control runs into");
            reach_label(validator, i);
        } else if (!ir_is_removed(inst)) {
            require(job, validator->block, i, "cannot be reached");
            require(job, inst->op != SpvOpPhi || takes_phis, i, "is a phi that follows no label");
            require(job, !(ir_content_of(inst->op) & ~validator->body->contents), i,
                    "is missing from the body's contents");
            if (ir_opens_scope(inst->op))
                open_scope(validator, i);
            else if (ir_is_control(inst->op))
                leave(validator, i);
            else if (inst->flags & SPV_TERMINATES)
                validator->block = 0;
        }
        if (inst->op != SpvOpPhi)
            takes_phis = inst->op == IR_LOOP || (ir_is_label(inst->op) && inst->op != IR_ELSE);
    }
    require(job, !validator->block && !validator->openers.count, validator->body->insts.count - 1,
            "does not end the function");
}

/* ---- Uses ---- */

/* `user` needs the value at `position`. The two differ for a phi, which needs it where the edge starts. */
static void check_use(const struct validator *validator, ir_value value, uint32_t user, uint32_t position) {
    struct job *job = validator->job;
    if (ir_is_global(value)) {
        require(job, ir_global_index(value) && ir_global_index(value) < validator->module->globals.count,
                user, "uses a global that does not exist");
        return;
    }
    require(job, value < position, user, "uses a value before its definition");
    const struct ir_inst *def = &validator->insts[value];
    const struct point *point = &validator->points[value];
    require(job, def->type, user, "uses an instruction that was removed or has no result");
    require(job,
            def->op == SpvOpVariable ||
                dominance_covers(&validator->dominance, point->block, validator->points[position].block),
            user, "uses a value that does not dominate it");
    /* An access chain touches nothing, and a rewrite that was given up may leave one for `dce`. */
    require(job, !point->expires || position < point->expires || ir_is_chain(validator->insts[user].op), user,
            "uses a variable after its loop");
}

static void note_lifetime(const struct validator *validator, uint32_t position) {
    const struct ir_inst *inst = &validator->insts[position];
    struct point *point = &validator->points[position];
    if (inst->op == SpvOpVariable && point->loop)
        point->expires = ir_scope_end(validator->insts, point->loop);
    else if (ir_is_chain(inst->op) && !ir_is_global(inst->operands[SPV_POINTER]))
        point->expires = validator->points[inst->operands[SPV_POINTER]].expires;
}

static void check_edge(const struct validator *validator, uint32_t from, uint32_t label, uint32_t number) {
    for (uint32_t phi = label + 1, end = ir_phis_end(validator->body, label); phi < end; phi++)
        if (!ir_is_removed(&validator->insts[phi]))
            check_use(validator, validator->insts[phi].operands[number], phi, from);
}

static void check_edges_from(const struct validator *validator, uint32_t position) {
    const struct ir_inst *insts = validator->insts;
    const struct ir_inst *inst = &insts[position];
    if (inst->op == IR_EXIT) {
        check_edge(validator, position, inst->link, inst->operands[IR_EXIT_EDGE]);
    } else if (inst->op == IR_REPEAT) {
        check_edge(validator, position, inst->scope, IR_EDGE_BACK);
        if (inst->operands[IR_CONDITION])
            check_edge(validator, position, inst->link, inst->operands[IR_REPEAT_EDGE]);
    } else if (inst->op == IR_LOOP) {
        check_edge(validator, position, position, IR_EDGE_ENTRY);
    } else if (inst->op == IR_SWITCH) {
        for (uint32_t label = inst->link; insts[label].op != IR_END; label = insts[label].link)
            check_edge(validator, position, label, IR_EDGE_ENTRY);
    }
}

void ir_validate_flow(const struct ir_module *module, const struct ir_body *body) {
    struct job *job = module->job;
    struct validator validator = {.job = job,
                                  .module = module,
                                  .body = body,
                                  .insts = body->insts.items,
                                  .points = JOB_NEW(job, struct point, body->insts.count)};
    dominance_reset(job, &validator.dominance);
    validator.block = dominance_add_block(job, &validator.dominance, 0);
    follow_markers(&validator);
    dominance_finish(&validator.dominance);
    for (uint32_t position = 1; position < body->insts.count; position++) {
        const struct ir_inst *inst = &validator.insts[position];
        if (inst->op == SpvOpPhi)
            continue;
        IR_FOR_VALUES (i, inst)
            check_use(&validator, inst->operands[i], position, position);
        check_edges_from(&validator, position);
        note_lifetime(&validator, position);
    }
    job_release(job, validator.points, body->insts.count * sizeof *validator.points);
    VECTOR_RELEASE(job, validator.dominance.blocks);
    VECTOR_RELEASE(job, validator.openers);
}

/* ---- Types ---- */

static ir_value operand_type(const struct ir_module *module, const struct ir_body *body,
                             const struct ir_inst *inst, uint32_t index) {
    return index < inst->count ? ir_def(module, body, inst->operands[index])->type : 0;
}

/* Some compilers mix aggregates whose types only look alike, and drivers accept that. */
static bool fits(const struct ir_module *module, ir_value type, ir_value wanted) {
    uint32_t op = ir_op_of(module, type);
    return type == wanted || (op == ir_op_of(module, wanted) &&
                              (op == SpvOpTypeStruct || op == SpvOpTypeArray || op == SpvOpTypePointer));
}

static bool operands_fit_result(const struct ir_module *module, const struct ir_body *body,
                                const struct ir_inst *inst, uint32_t first) {
    for (uint32_t i = first; i < inst->count; i++)
        if (!fits(module, operand_type(module, body, inst, i), inst->type))
            return false;
    return true;
}

/* An untyped pointer leads to anything. */
static bool points_to(const struct ir_module *module, ir_value pointer_type, ir_value type) {
    return ir_op_of(module, pointer_type) == SpvOpTypeUntypedPointerKHR ||
           fits(module, type, ir_pointee(module, pointer_type));
}

/* Variable pointers allow a phi of two classes of logical pointer, and the input may have one. */
static bool may_merge(const struct ir_module *module, ir_value type) {
    uint32_t storage_class = ir_storage_class(module, type);
    return !ir_has(module, type, IR_HANDLE) || storage_class == SpvStorageClassStorageBuffer ||
           storage_class == SpvStorageClassWorkgroup;
}

static bool is_well_typed(const struct ir_module *module, const struct ir_body *body,
                          const struct ir_inst *inst) {
    switch (inst->op) {
    case IR_IF:
    case IR_REPEAT:
        return !inst->operands[IR_CONDITION] ||
               ir_op_of(module, operand_type(module, body, inst, IR_CONDITION)) == SpvOpTypeBool;
    case IR_SWITCH:
        return ir_op_of(module, operand_type(module, body, inst, IR_SWITCH_SELECTOR)) == SpvOpTypeInt;
    case SpvOpLoad:
        return points_to(module, operand_type(module, body, inst, SPV_POINTER), inst->type);
    case SpvOpStore:
        return points_to(module, operand_type(module, body, inst, SPV_POINTER),
                         operand_type(module, body, inst, SPV_STORE_OBJECT));
    case SpvOpSelect:
        return operands_fit_result(module, body, inst, SPV_SELECT_TRUE);
    case SpvOpPhi:
    case SpvOpCopyObject:
    case SpvOpFNegate:
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpLogicalNot:
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
        return operands_fit_result(module, body, inst, 0);
    default:
        return true;
    }
}

void ir_validate_types(const struct ir_module *module, const struct ir_body *body) {
    for (uint32_t i = 1; i < body->insts.count; i++) {
        const struct ir_inst *inst = &body->insts.items[i];
        require(module->job, is_well_typed(module, body, inst), i, "has an operand of the wrong type");
        require(module->job, inst->op != SpvOpPhi || may_merge(module, inst->type), i,
                "is a phi of an image, a sampler or a logical pointer");
    }
}
