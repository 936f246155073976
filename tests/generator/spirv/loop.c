/* Loops. Each has a counter that ends it, in a phi or in a variable, and may carry further values. */
#include "generator/spirv/writer.h"

enum {
    MAX_CARRIED = 3,
};

enum loop_form {
    TEST_IN_HEADER,
    TEST_AFTER_HEADER,
    TEST_AT_END,
    SINGLE_BLOCK,
};

struct loop {
    enum loop_form form;
    struct counter counter;
    const struct type *type;
    uint32_t start, limit, current;
    struct value variable; /* holds the counter, unless a phi does */
    struct join header, continuing, merge;
    struct carried {
        const struct type *type;
        uint32_t id, back_edge; /* the latter is where the phi's last pair lies in the body */
    } counter_phi, lagging_phi, carried[MAX_CARRIED]; /* the second has the counter of the round before */
    bool may_end_early, counts_in_lane;
    uint32_t carried_count;
};

/* Sometimes starts or ends at a small value that is not constant, such as an outer counter. */
static void plan_counter(struct writer *writer, struct loop *loop, struct loop_purpose purpose) {
    struct model *model = writer->model;
    loop->type = purpose.limit ? model->word : choose_scalar(model, SpvOpTypeInt);
    loop->counter = choose_counter(model, loop->type->width, purpose.trips, loop->form < TEST_AT_END);
    bool is_plain = purpose.limit || (loop->type->width == 32 && purpose.trips && chance(model, 35));
    if (is_plain)
        loop->counter = (struct counter){.step = 1,
                                         .step_opcode = SpvOpIAdd,
                                         .limit = purpose.trips,
                                         .trips = purpose.trips,
                                         .comparison = chance(model, 50) ? SpvOpULessThan : SpvOpSLessThan,
                                         .bound = purpose.trips};
    loop->start = purpose.start ? purpose.start : constant(writer, loop->type, loop->counter.start);
    loop->limit = purpose.limit ? purpose.limit : constant(writer, loop->type, loop->counter.limit);
    const struct value *outer =
        choose_value(model, (struct wanted){.type = loop->type, .max_bound = purpose.trips});
    if (!is_plain || purpose.limit)
        return;
    if (outer)
        *(chance(model, 50) ? &loop->start : &loop->limit) = outer->id;
    else
        loop->limit =
            result(writer, SpvOpUMod, model->word,
                   WORDS(expression(writer, model->word, 0), word_constant(writer, purpose.trips + 1)));
}

static struct carried open_phi(struct writer *writer, const struct type *type, uint32_t first,
                               uint32_t entry) {
    uint32_t id = result(writer, SpvOpPhi, type, WORDS(first, entry, first, entry));
    return (struct carried){type, id, writer->body.count - 2};
}

static void close_phi(struct writer *writer, struct carried phi, uint32_t value) {
    writer->body.items[phi.back_edge] = value;
    writer->body.items[phi.back_edge + 1] = writer->block;
}

/* A lane of the vector that the loops around count in, or of a new one. */
static struct value take_register(struct writer *writer, const struct type *scalar) {
    struct model *model = writer->model;
    struct registers *registers = &writer->registers;
    const struct type *type = sequence_type(model, SpvOpTypeVector, scalar, 4);
    if (registers->vector.type != type || registers->used == type->length - 1) {
        *registers = (struct registers){new_variable(writer, SpvStorageClassFunction, type, 0), 0};
        write_to(writer, registers->vector, expression(writer, type, 0));
    }
    model->focus[1] = remember(model, pointer_to_member(writer, registers->vector, type->length - 1));
    return pointer_to_member(writer, registers->vector, registers->used++);
}

static void open_header(struct writer *writer, struct loop *loop) {
    struct model *model = writer->model;
    loop->counts_in_lane = loop->may_end_early && has_feature(model, writer->registers.used ? 70 : 15);
    if (loop->counts_in_lane || chance(model, 30)) {
        loop->variable = loop->counts_in_lane ? take_register(writer, loop->type)
                                              : new_variable(writer, SpvStorageClassFunction, loop->type, 0);
        write_to(writer, loop->variable, loop->start);
    }
    uint32_t entry = writer->block;
    branch(writer, &loop->header);
    open_block(writer, loop->header.label);
    const struct type *type = choose_phi_type(model);
    for (uint32_t i = 0; i < MAX_CARRIED; i++) {
        struct node parent;
        if (enter_node(model, NEXT_CHILD, &parent) && chance(model, 50)) {
            const struct type *own = chance(model, 70) ? type : choose_phi_type(model);
            loop->carried[loop->carried_count++] = open_phi(writer, own, existing_value(writer, own), entry);
        }
        model->node = parent;
    }
    if (!loop->variable.id)
        loop->counter_phi = open_phi(writer, loop->type, loop->start, entry);
    if (!loop->variable.id && loop->may_end_early && loop->form < TEST_AT_END && chance(model, 15)) {
        loop->lagging_phi = open_phi(writer, loop->type, loop->start, entry);
        loop->counter.bound = 0; /* testing it takes one round more */
    }
    loop->current = loop->variable.id ? read_from(writer, loop->variable) : loop->counter_phi.id;
    for (uint32_t i = 0; i < loop->carried_count; i++)
        remember_result(writer, loop->carried[i].id, loop->carried[i].type);
    remember_result(writer, loop->current, loop->type);
}

/* The counter's test, or its opposite, with the operands in either order. */
static uint32_t compare_counter(struct writer *writer, const struct loop *loop, uint32_t value,
                                bool inverts) {
    static const struct {
        uint32_t opcode, mirrored, inverted;
    } comparisons[] = {
        {SpvOpULessThan, SpvOpUGreaterThan, SpvOpUGreaterThanEqual},
        {SpvOpULessThanEqual, SpvOpUGreaterThanEqual, SpvOpUGreaterThan},
        {SpvOpUGreaterThan, SpvOpULessThan, SpvOpULessThanEqual},
        {SpvOpUGreaterThanEqual, SpvOpULessThanEqual, SpvOpULessThan},
        {SpvOpSLessThan, SpvOpSGreaterThan, SpvOpSGreaterThanEqual},
        {SpvOpSLessThanEqual, SpvOpSGreaterThanEqual, SpvOpSGreaterThan},
        {SpvOpSGreaterThan, SpvOpSLessThan, SpvOpSLessThanEqual},
        {SpvOpSGreaterThanEqual, SpvOpSLessThanEqual, SpvOpSLessThan},
        {SpvOpINotEqual, SpvOpINotEqual, SpvOpIEqual},
    };
    struct model *model = writer->model;
    uint32_t row = 0;
    while (comparisons[row].opcode != loop->counter.comparison)
        row++;
    if (inverts && chance(model, 60))
        return result(writer, comparisons[row].inverted, model->boolean, WORDS(value, loop->limit));
    uint32_t test = chance(model, 25)
                        ? result(writer, comparisons[row].mirrored, model->boolean, WORDS(loop->limit, value))
                        : result(writer, comparisons[row].opcode, model->boolean, WORDS(value, loop->limit));
    return inverts ? result(writer, SpvOpLogicalNot, model->boolean, WORDS(test)) : test;
}

static uint32_t test_counter(struct writer *writer, const struct loop *loop, uint32_t value, bool inverts) {
    struct model *model = writer->model;
    uint32_t test =
        compare_counter(writer, loop, loop->lagging_phi.id ? loop->lagging_phi.id : value, inverts);
    if (!loop->may_end_early || !has_feature(model, 20))
        return test;
    return result(writer, inverts ? SpvOpLogicalOr : SpvOpLogicalAnd, model->boolean,
                  WORDS(test, condition(writer)));
}

static void loop_merge(struct writer *writer, const struct loop *loop) {
    static const uint32_t controls[] = {
        0, 0, 0, SpvLoopControlUnrollMask, SpvLoopControlUnrollMask, SpvLoopControlDontUnrollMask};
    const struct join *continuing = loop->form == SINGLE_BLOCK ? &loop->header : &loop->continuing;
    emit(writer, SpvOpLoopMerge,
         WORDS(loop->merge.label, continuing->label, ONE_OF(writer->model, controls)));
}

static void close_header(struct writer *writer, struct loop *loop) {
    struct join body = new_join(writer);
    bool inverts = chance(writer->model, 30);
    uint32_t test = loop->form == TEST_IN_HEADER ? test_counter(writer, loop, loop->current, inverts) : 0;
    loop_merge(writer, loop);
    if (test)
        branch_if(writer, test, inverts ? &loop->merge : &body, inverts ? &body : &loop->merge);
    else
        branch(writer, &body);
    open_join(writer, &body);
    if (loop->form == TEST_AFTER_HEADER)
        exit_if(writer, test_counter(writer, loop, loop->current, inverts), inverts, &loop->merge);
}

static void touch_element(struct writer *writer, const struct loop *loop, struct loop_purpose purpose) {
    struct model *model = writer->model;
    uint32_t length = purpose.array->type->length;
    bool fits = loop->counter.bound && loop->counter.bound <= length;
    struct value element =
        pointer_to_element(writer, *purpose.array, fits ? loop->current : index_below(writer, length));
    if (purpose.fills || (element.is_writable && chance(model, 60)))
        write_to(writer, element, expression(writer, element.type, 1));
    else
        observe_part(writer, &element);
}

/* Carried values become each other, stay, or are computed anew. */
static void emit_back_edge(struct writer *writer, struct loop *loop) {
    struct model *model = writer->model;
    for (uint32_t i = 0; i < loop->carried_count; i++) {
        struct carried phi = loop->carried[i];
        struct carried other = loop->carried[below(model, loop->carried_count)];
        bool copies = other.type == phi.type && chance(model, other.id == phi.id ? 15 : 60);
        close_phi(writer, phi, copies ? other.id : expression(writer, phi.type, 1));
    }
    uint32_t next = result(writer, loop->counter.step_opcode, loop->type,
                           WORDS(loop->current, constant(writer, loop->type, loop->counter.step)));
    if (loop->variable.id)
        write_to(writer, loop->variable, next);
    else
        close_phi(writer, loop->counter_phi, next);
    if (loop->lagging_phi.id)
        close_phi(writer, loop->lagging_phi, loop->current);
    if (loop->form < TEST_AT_END) {
        branch(writer, &loop->header);
        return;
    }
    bool inverts = chance(model, 30);
    uint32_t test = test_counter(writer, loop, next, inverts);
    if (loop->form == SINGLE_BLOCK)
        loop_merge(writer, loop);
    branch_if(writer, test, inverts ? &loop->merge : &loop->header, inverts ? &loop->header : &loop->merge);
}

static void close_loop(struct writer *writer, struct loop *loop, bool is_bare) {
    branch(writer, &loop->continuing);
    writer->exits = (struct exits){.in_continue_construct = true, .is_divergent = true};
    if (open_join(writer, &loop->continuing)) {
        if (!is_bare && chance(writer->model, 30))
            statements(writer, SECOND_BODY, 1 + below(writer->model, 2));
        uint32_t call_percent =
            writer->model->stage == STAGE_FRAGMENT ? 70 : 15; /* there a callee may kill */
        const struct function *function =
            has_feature(writer->model, call_percent) ? choose_function(writer->model, NULL) : NULL;
        if (function && !is_bare)
            call_statement(writer, function);
        emit_back_edge(writer, loop);
        return;
    }
    const struct carried counters[] = {loop->counter_phi, loop->lagging_phi};
    for (uint32_t i = 0; i < COUNT_OF(counters) + loop->carried_count; i++) {
        struct carried phi = i < COUNT_OF(counters) ? counters[i] : loop->carried[i - COUNT_OF(counters)];
        if (phi.id)
            close_phi(writer, phi, intern(writer, SpvOpUndef, type_id(writer, phi.type), 0, NULL));
    }
    branch(writer, &loop->header);
}

uint32_t loop(struct writer *writer, struct loop_purpose purpose, uint32_t budget) {
    static const enum loop_form forms[] = {TEST_IN_HEADER,    TEST_IN_HEADER,    TEST_AFTER_HEADER,
                                           TEST_AFTER_HEADER, TEST_AFTER_HEADER, TEST_AT_END,
                                           TEST_AT_END,       SINGLE_BLOCK};
    struct model *model = writer->model;
    struct loop loop = {.form = ONE_OF(model, forms),
                        .header = new_join(writer),
                        .continuing = new_join(writer),
                        .merge = new_join(writer),
                        .may_end_early = !purpose.fills};
    if (loop.form == SINGLE_BLOCK && purpose.work)
        loop.form = TEST_AT_END;
    plan_counter(writer, &loop, purpose);
    const struct registers outer_registers = writer->registers;
    const struct value *outer_focus = model->focus[1];
    const struct exits outer_exits = writer->exits;
    const struct value *before = model->scope;
    uint32_t outer_repeats = model->repeats;
    model->repeats *= loop.counter.trips + !loop.counter.trips;
    writer->exits = (struct exits){.loop_merge = &loop.merge,
                                   .loop_continue = &loop.continuing,
                                   .is_divergent = true,
                                   .in_continue_construct = outer_exits.in_continue_construct};

    open_header(writer, &loop);
    if (!purpose.fills && chance(model, 15))
        statements(writer, NEXT_CHILD, 0);
    if (loop.form != SINGLE_BLOCK)
        close_header(writer, &loop);
    remember(model, (struct value){.id = loop.current,
                                   .type = loop.type,
                                   .storage_class = NOT_A_POINTER,
                                   .bound = loop.counter.bound});
    if (purpose.work)
        purpose.work(writer, purpose.array, loop.current);
    else if (purpose.array)
        touch_element(writer, &loop, purpose);
    if (!purpose.fills)
        statements(writer, FIRST_BODY, loop.form == SINGLE_BLOCK ? 0 : budget);
    if (loop.form == SINGLE_BLOCK) {
        emit_back_edge(writer, &loop);
    } else {
        if (!purpose.fills && writer->block && chance(model, 8) && is_kept(model))
            leave(writer);
        close_loop(writer, &loop, purpose.fills);
    }
    model->repeats = outer_repeats;
    writer->exits = outer_exits;
    model->focus[1] = outer_focus;
    open_merge(writer, &loop.merge, before);
    if (loop.counts_in_lane && writer->block && is_kept(model))
        observe(writer, read_from(writer, writer->registers.vector), writer->registers.vector.type);
    writer->registers = outer_registers;
    return loop.current;
}
