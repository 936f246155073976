#include "opt/analysis/scan.h"

enum {
    INSTRUCTIONS_PER_LOCAL = 8 /* in unoptimized code, seldom fewer */
};

struct scanner {
    struct job *job;
    struct ir_module *module;
    const struct ir_body *body;
    struct scan *scan;
    uint32_t loop;
    uint64_t weight; /* of code in that loop */
};

static uint32_t add_saturating(uint32_t a, uint32_t b) {
    return a + b < a ? UINT32_MAX : a + b;
}

static uint32_t add_local(struct scanner *scanner, ir_value variable, uint32_t born) {
    struct scan *scan = scanner->scan;
    const struct ir_inst *inst = ir_def(scanner->module, scanner->body, variable);
    ir_value type = ir_pointee(scanner->module, inst->type);
    bool escapes = ir_has(scanner->module, type, IR_MEMORY_ONLY | IR_VOLATILE) ||
                   ir_attr_flags(scanner->module, inst->attrs) & IR_ATTR_VOLATILE;
    VECTOR_PUSH(scanner->job, scan->places,
                (struct place){.local = scan->locals.count, .type = type, .pointee = type});
    VECTOR_PUSH(scanner->job, scan->locals,
                (struct local){.variable = variable, .type = type, .born = born, .escapes = escapes});
    return scan->places.count - 1;
}

static inline uint32_t place_of(struct scanner *scanner, ir_value value) {
    struct scan *scan = scanner->scan;
    if (!ir_is_global(value))
        return scan->place_of.items[value];
    if (!ir_has(scanner->module, value, IR_OWNED))
        return 0;
    uint32_t *place = vector_entry(scanner->job, &scan->place_of_global, ir_global_index(value));
    return *place ? *place : (*place = add_local(scanner, value, 0));
}

/* Returns false if slots cannot follow the chain. */
static bool follow_indices(const struct scanner *scanner, const struct ir_inst *chain, struct place *place) {
    const struct ir_module *module = scanner->module;
    ir_value type = place->pointee;
    for (uint32_t i = SPV_CHAIN_INDICES; i < chain->count; i++) {
        uint32_t index = 0;
        bool is_known = ir_constant_index(module, chain->operands[i], &index);
        uint32_t count = ir_part_count(module, type);
        uint32_t op = ir_op_of(module, type);
        if (!count || ++place->depth > MAX_INDICES ||
            (op == SpvOpTypeStruct && (!is_known || index >= count)))
            return false;
        if (op != SpvOpTypeVector && !place->is_dynamic) {
            place->is_dynamic = !is_known;
            if (is_known) {
                /* An access that is out of range touches nothing, so any leaves will do for it. */
                place->first_leaf += ir_leaves_before(module, type, index < count ? index : 0);
                place->type = ir_part_type(module, type, index);
            }
        }
        type = ir_part_type(module, type, index);
    }
    place->pointee = type;
    return true;
}

static void scan_chain(struct scanner *scanner, uint32_t position, uint32_t base) {
    struct scan *scan = scanner->scan;
    struct place place = scan->places.items[base];
    if (!follow_indices(scanner, &scanner->body->insts.items[position], &place))
        scan->locals.items[place.local].escapes = true;
    scan->place_of.items[position] = scan->places.count;
    VECTOR_PUSH(scanner->job, scan->places, place);
}

/*
 * glslang copies an `inout` argument back whole. Only part by part can a loop be seen to leave an array in it
 * alone.
 */
static bool is_copied_back(const struct scanner *scanner, const struct ir_inst *object) {
    return scanner->loop && object->op == SpvOpLoad && ir_has(scanner->module, object->type, IR_HAS_ARRAY) &&
           ir_op_of(scanner->module, object->type) == SpvOpTypeStruct &&
           scan_local(scanner->scan, scan_place(scanner->scan, object->operands[SPV_POINTER]))->is_split;
}

/* DXC guards the store of a `static const` array by a flag. No other value can be read, whatever that is. */
static void note_stored(const struct scanner *scanner, struct local *local, const struct place *place,
                        ir_value value) {
    bool is_table = ir_has(scanner->module, local->type, IR_HAS_ARRAY) && !place->depth &&
                    ir_is_constant(scanner->module, value);
    bool is_first =
        !local->store_count++ && is_table &&
        ir_def(scanner->module, scanner->body, local->variable)->count <= SPV_VARIABLE_INITIALIZER;
    local->table = is_table && (is_first || value == local->table) ? value : 0;
}

static void scan_access(struct scanner *scanner, const struct ir_inst *inst, uint32_t position,
                        uint32_t place_index) {
    struct scan *scan = scanner->scan;
    const struct place *place = &scan->places.items[place_index];
    struct local *local = &scan->locals.items[place->local];
    bool is_store = inst->op == SpvOpStore;
    uint32_t leaves = ir_global(scanner->module, place->type)->leaves;

    /* Some compilers store a struct of a type that only looks like the variable's. */
    const struct ir_inst *object =
        is_store ? ir_def(scanner->module, scanner->body, inst->operands[SPV_STORE_OBJECT]) : inst;
    if (UNLIKELY(object->type != place->pointee) ||
        (UNLIKELY(ir_access_mask(inst)) && alias_is_volatile(scanner->module, scanner->body, inst)))
        local->escapes = true;
    if (!local->first_access) {
        local->first_access = position;
        local->first_arm_end = is_store && !place->depth ? VECTOR_LAST(scan->arm_ends) : 0;
    }
    local->last_access = position;
    local->traffic = add_saturating(local->traffic, leaves);
    if (is_store) {
        note_stored(scanner, local, place, inst->operands[SPV_STORE_OBJECT]);
        local->is_split |= place->type != local->type || place->is_dynamic || is_copied_back(scanner, object);
        local->has_dynamic_store |= place->is_dynamic;
        local->is_patched |= !place->is_dynamic && place->depth &&
                             !ir_is_constant(scanner->module, inst->operands[SPV_STORE_OBJECT]);
    } else {
        local->last_load = position;
        local->last_load_loop = scanner->loop;
    }
    uint64_t weight = scanner->weight;
    if (place->is_dynamic) {
        local->frequency.dynamic += weight;
        local->frequency.selects += weight * leaves;
        local->dynamic_count++;
        local->widest_dynamic = leaves > local->widest_dynamic ? leaves : local->widest_dynamic;
    } else {
        local->frequency.constant += weight * leaves;
    }
    if (place->is_dynamic || (is_store && scanner->loop))
        VECTOR_PUSH(scanner->job, scan->accesses, (struct access){position, place_index, scanner->loop});
}

static void scan_control(struct scanner *scanner, uint32_t position) {
    struct scan *scan = scanner->scan;
    const struct ir_inst *inst = &scanner->body->insts.items[position];
    if (ir_opens_scope(inst->op))
        VECTOR_PUSH(scanner->job, scan->arm_ends, inst->link);
    else if (inst->op == IR_END)
        scan->arm_ends.count--;
    else if (inst->op < IR_END)
        VECTOR_LAST(scan->arm_ends) = inst->link;

    if (inst->op == IR_LOOP) {
        struct loop loop = {.opener = position,
                            .parent = scanner->loop,
                            .depth = scan->loops.items[scanner->loop].depth + 1,
                            .first_access = scan->accesses.count};
        scanner->loop = scan->loops.count;
        scanner->weight = loop_weight(loop.depth);
        VECTOR_PUSH(scanner->job, scan->loops, loop);
    } else if (inst->op == IR_END && inst->scope == scan->loops.items[scanner->loop].opener) {
        struct loop *loop = &scan->loops.items[scanner->loop];
        loop->end = position;
        loop->end_loop = scan->loops.count;
        loop->end_access = scan->accesses.count;

        scanner->loop = loop->parent;
        scanner->weight = loop_weight(loop->depth - 1);
    }
}

static inline void note_escape(struct scanner *scanner, ir_value value) {
    uint32_t place = place_of(scanner, value);
    if (UNLIKELY(place))
        scan_local(scanner->scan, place)->escapes = true;
}

static void note_writes(struct scanner *scanner, const struct ir_inst *inst) {
    if (scanner->loop)
        scanner->scan->loops.items[scanner->loop].written |=
            alias_written_by(scanner->module, scanner->body, inst);
}

/* Where a malformed module has a promoted variable in place of a number, the walk fails. */
static void scan_inst(struct scanner *scanner, const struct ir_inst *inst, uint32_t position) {
    if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
        uint32_t place = place_of(scanner, inst->operands[SPV_POINTER]);
        if (place)
            scan_access(scanner, inst, position, place);
        else
            note_writes(scanner, inst);
        if (inst->op == SpvOpStore)
            note_escape(scanner, inst->operands[SPV_STORE_OBJECT]);
    } else if (ir_is_chain(inst->op)) {
        uint32_t place = place_of(scanner, inst->operands[SPV_POINTER]);
        if (place)
            scan_chain(scanner, position, place);
    } else if (inst->op == SpvOpVariable) {
        scanner->scan->place_of.items[position] = add_local(scanner, position, position);
    } else if (ir_is_control(inst->op)) {
        scan_control(scanner, position);
    } else if (inst->op != SpvOpCompositeExtract) {
        if (inst->flags & SPV_OPAQUE)
            note_writes(scanner, inst);
        IR_FOR_VALUES (i, inst)
            note_escape(scanner, inst->operands[i]);
    }
}

/* A value that a loop reads may have been stored in its previous round, unless it is born in the loop. */
static void settle_lifetime(const struct scanner *scanner, struct local *local) {
    local->is_initialized = local->last_access < local->first_arm_end;
    if (local->is_initialized)
        local->born = local->first_access;
    local->expires = local->last_load;
    const struct loop *loops = scanner->scan->loops.items;
    for (uint32_t i = local->last_load_loop; i && loops[i].opener > local->born; i = loops[i].parent) {
        local->expires = loops[i].end - 1;
        job_spend(scanner->job, 1);
    }
}

void scan_body(struct scan *scan, const struct ir_body *body) {
    struct job *job = scan->module->job;
    for (uint32_t i = 0; i < scan->locals.count; i++)
        if (ir_is_global(scan->locals.items[i].variable))
            scan->place_of_global.items[ir_global_index(scan->locals.items[i].variable)] = 0;
    scan->accesses.count = scan->place_of.count = scan->arm_ends.count = 0;
    VECTOR_RESET_ZERO(job, scan->locals, 1); /* place 0 leads here, to a local that is KEPT */
    VECTOR_RESET_ZERO(job, scan->places, 1);
    VECTOR_RESET_ZERO(job, scan->loops, 1);
    if (!(body->contents & (IR_HAS_VARIABLES | IR_HAS_LOOPS)) && !scan->owns_globals)
        return;

    struct scanner scanner = {
        .job = job, .module = scan->module, .body = body, .scan = scan, .weight = loop_weight(0)};
    job_spend(job, body->insts.count);
    VECTOR_RESET_ZERO(job, scan->place_of, body->insts.count);
    if (body->contents & IR_HAS_VARIABLES)
        VECTOR_RESERVE(job, scan->locals, body->insts.count / INSTRUCTIONS_PER_LOCAL);
    VECTOR_PUSH(job, scan->arm_ends, body->insts.count);
    const struct ir_inst *inst = &body->insts.items[1];
    for (uint32_t i = 1, count = body->insts.count; i < count; i++, inst++)
        if (!(inst->flags & SPV_NUMERIC))
            scan_inst(&scanner, inst, i);
    for (uint32_t i = 1; i < scan->locals.count; i++)
        settle_lifetime(&scanner, &scan->locals.items[i]);
}

uint32_t scan_loop_at(const struct scan *scan, uint32_t opener) {
    uint32_t low = 1;
    for (uint32_t high = scan->loops.count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(scan->loops.items[middle].opener <= opener ? &low : &high) = middle;
    }
    return low;
}

static void disown_operands(const struct ir_module *module, const struct ir_inst *inst) {
    IR_FOR_VALUES (i, inst)
        if (ir_is_global(inst->operands[i]))
            ir_global(module, inst->operands[i])->flags &= ~IR_OWNED;
}

/* Each invocation of an entry point has its own copy of a Private variable, fresh from its initializer. */
void scan_ownership(struct scan *scan, const u32_vector *functions) {
    const struct ir_module *module = scan->module;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        struct ir_inst *global = ir_global(module, module->variables.items[i]);
        if (global->op != SpvOpVariable)
            continue;
        disown_operands(module, global);
        if (global->operands[SPV_VARIABLE_CLASS] == SpvStorageClassPrivate &&
            !(global->flags & (IR_VOLATILE | IR_EXTERNAL)) && ir_pointee(module, global->type)) {
            global->flags |= IR_OWNED;
            scan->owns_globals = true;
        }
    }
    for (uint32_t i = 0; scan->owns_globals && i < functions->count; i++) {
        const struct ir_function *function = &module->functions.items[functions->items[i]];
        for (uint32_t j = 1; function->is_called && j < function->body.insts.count; j++)
            disown_operands(module, &function->body.insts.items[j]);
    }
}
