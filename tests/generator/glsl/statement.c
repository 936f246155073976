/* GLSL's statements. */
#include "generator/glsl/printer.h"

static void observe(struct printer *printer, const struct value *variable) {
    const struct type *part = variable->type;
    while (part->length)
        part = part_of(part, below(printer->model, part->length));
    bool is_float = part->opcode == SpvOpTypeFloat;
    print(printer, is_float           ? "\nobserve_float(double("
                   : part->width > 32 ? "\nobserve_wide(uint64_t("
                                      : "\nchecksum = checksum * 16777619u + (uint(");
    print_place_in(printer, variable, part);
    append(printer, "));");
}

const struct value *remember_variable(struct model *model, uint32_t id, const struct type *type,
                                      bool is_writable) {
    return remember(model, (struct value){.id = id,
                                          .type = type,
                                          .storage_class = SpvStorageClassFunction,
                                          .is_writable = is_writable});
}

static const struct value *declare(struct printer *printer, const struct type *type, uint32_t depth,
                                   bool is_writable) {
    uint32_t id = printer->model->next_id++;
    print(printer, "\n#t v#d = #e;", type, id, type, depth);
    return remember_variable(printer->model, id, type, is_writable);
}

void print_call_statement(struct printer *printer, const struct function *function) {
    uint32_t id = printer->model->next_id++;
    print(printer, function->result ? "\n#t v#d = " : "\n", function->result, id);
    print_call(printer, function);
    append(printer, ";");
    if (function->result)
        observe(printer, remember_variable(printer->model, id, function->result, true));
}

static void simple_statement(struct printer *printer) {
    struct model *model = printer->model;
    const struct value *target = choose_value(model, (struct wanted){.pointer = true, .writable = true});
    const struct value *source = choose_value(model, (struct wanted){.pointer = true});
    uint32_t kind = below(model, 100);
    const struct function *function = kind < 18 ? choose_function(model, NULL) : NULL;
    if (function) {
        print_call_statement(printer, function);
    } else if (kind < 60 && target) {
        const struct type *part = choose_part_type(model, target->type);
        print(printer, "\n");
        print_place_in(printer, target, part);
        print(printer, " #s #e;", part->scalar && part != model->boolean && chance(model, 35) ? "+=" : "=",
              part, EXPRESSION_DEPTH);
    } else if (kind < 80) {
        declare(printer, chance(model, 10) ? model->boolean : choose_type(model), EXPRESSION_DEPTH, true);
    } else {
        observe(printer, source);
    }
}

void print_return(struct printer *printer) {
    const struct model *model = printer->model;
    if (!model->function)
        print(printer, "\nfinish();");
    if (model->function && model->function->result)
        print(printer, "\nreturn #e;", model->function->result, 1);
    else
        print(printer, "\nreturn;");
}

static void leave(struct printer *printer) {
    struct model *model = printer->model;
    uint32_t kind = below(model, 10);
    if (kind < 4 && (printer->in_loop || printer->in_switch))
        print(printer, "\nbreak;");
    else if (kind < 7 && printer->in_loop)
        print(printer, "\ncontinue;");
    else if (kind == 7 && model->stage == STAGE_FRAGMENT)
        print(printer, chance(model, 50) ? "\ndiscard;" : "\ndemote;");
    else if (model->function || (model->stage != STAGE_WORKGROUP && chance(model, 30)))
        print_return(printer);
}

void print_observation(struct printer *printer, const struct value *before) {
    struct model *model = printer->model;
    struct node parent;
    if (enter_node(model, NEXT_CHILD, &parent)) {
        const struct value *local =
            choose_value(model, (struct wanted){.pointer = true, .newer_than = before});
        if (local)
            observe(printer, local);
    }
    model->node = parent;
}

static void block(struct printer *printer, enum child child, uint32_t budget, uint32_t leave_percent) {
    struct model *model = printer->model;
    const struct value *before = model->scope;
    printer->indent++;
    append(printer, " {");
    print_statements(printer, child, budget);
    print_observation(printer, before);
    struct node parent;
    if (enter_node(model, NEXT_CHILD, &parent) && chance(model, leave_percent))
        leave(printer);
    model->node = parent;
    printer->indent--;
    print(printer, "\n}");
    model->scope = before;
}

static void print_counter_test(struct printer *printer, uint32_t id, const struct type *type,
                               const struct counter *counter) {
    static const char *const operators[] = {">", ">", ">=", ">=", "<", "<", "<=", "<="};
    bool differs = counter->comparison == SpvOpINotEqual;
    print(printer, "v#d #s ", id, differs ? "!=" : operators[counter->comparison - SpvOpUGreaterThan]);
    print_integer(printer, type, counter->limit);
}

static void print_counter_step(struct printer *printer, uint32_t id, const struct type *type,
                               const struct counter *counter) {
    uint32_t opcode = counter->step_opcode;
    if (opcode == SpvOpShiftRightLogical) {
        print(printer, "v#d = #t(uint#d_t(v#d) >> #d)", id, type, type->width, id, (uint32_t)counter->step);
        return;
    }
    print(printer, "v#d #s= ", id,
          opcode == SpvOpIAdd   ? "+"
          : opcode == SpvOpISub ? "-"
          : opcode == SpvOpIMul ? "*"
                                : "<<");
    print_integer(printer, type, counter->step);
}

/* Runs up to or from an outer counter, or up to a small number that is not constant. */
static void dependent_loop_head(struct printer *printer, uint32_t id, uint32_t trips) {
    struct model *model = printer->model;
    const struct value *outer = choose_value(model, (struct wanted){.pointer = true, .max_bound = trips});
    if (!outer)
        print(printer, "for (int v#d = 0; v#d < #d && #e; v#d++)", id, id, trips, model->boolean, 1, id);
    else if (chance(model, 50))
        print(printer, "for (int v#d = int(v#d) + 1; v#d < #d; v#d++)", id, outer->id, id, trips, id);
    else
        print(printer, "for (int v#d = int(v#d); v#d > 0; v#d--)", id, outer->id, id, id);
}

static void loop_body(struct printer *printer, uint32_t trips, uint32_t budget) {
    struct model *model = printer->model;
    uint32_t outer_repeats = model->repeats;
    model->repeats *= trips;
    printer->in_loop = true;
    block(printer, FIRST_BODY, budget, 5);
    model->repeats = outer_repeats;
}

/* Another test of a loop's counter, which fails in about its last round or just never. */
static void print_second_test(struct printer *printer, uint32_t id, const struct type *type,
                              struct counter counter) {
    struct model *model = printer->model;
    counter.limit =
        (counter.limit + counter.step * below(model, 3) - counter.step) & UINT64_MAX >> (64 - type->width);
    counter.comparison = chance(model, 50) ? SpvOpINotEqual : counter.comparison;
    append(printer, " if (");
    print_counter_test(printer, id, type, &counter);
    append(printer, ")");
}

static void loop(struct printer *printer, uint32_t trips, uint32_t budget) {
    static const char *const hints[] = {"", "", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "};
    struct model *model = printer->model;
    const struct value *before = model->scope;
    uint32_t form = below(model, 10);
    bool is_dependent = form < 3;
    bool tests_first = form < 8;
    uint32_t width = is_dependent ? 32 : choose_scalar(model, SpvOpTypeInt)->width;
    struct counter counter = choose_counter(model, width, trips, tests_first);
    const struct type *type =
        scalar_type(model, SpvOpTypeInt, width, is_dependent || counter.comparison % 2 == SpvOpSLessThan % 2);
    uint32_t id = model->next_id++;
    if (!is_dependent) {
        print(printer, "\n#t v#d = ", type, id);
        print_integer(printer, type, counter.start);
        append(printer, ";");
    }
    print(printer, "\n#s", ONE_OF(model, hints));
    if (is_dependent) {
        dependent_loop_head(printer, id, trips);
    } else if (tests_first) {
        append(printer, "for (; ");
        print_counter_test(printer, id, type, &counter);
        append(printer, "; ");
        print_counter_step(printer, id, type, &counter);
        append(printer, ")");
    } else {
        append(printer, "do");
    }
    remember(model, (struct value){.id = id,
                                   .type = type,
                                   .storage_class = SpvStorageClassFunction,
                                   .bound = is_dependent ? trips : counter.bound});
    bool is_guarded = !is_dependent && chance(model, 30);
    if (is_guarded)
        print_second_test(printer, id, type, counter);
    loop_body(printer, trips, budget);
    if (is_guarded)
        append(printer, " else break;");
    if (!tests_first) {
        append(printer, " while (");
        print_counter_step(printer, id, type, &counter);
        append(printer, ", ");
        print_counter_test(printer, id, type, &counter);
        append(printer, ");");
    }
    model->scope = before;
    if (!is_dependent)
        remember_variable(model, id, type, true);
}

/* Counts with a float, whose steps may or may not round. */
static void float_loop(struct printer *printer, uint32_t budget) {
    static const char *const ranges[][3] = {{"0.0", "< 1.0", "0.25"},
                                            {"-1.0", "<= 1.0", "1.0"},
                                            {"0.0", "<= 0.3", "0.1"},
                                            {"2.0", "> 0.5", "-0.5"}};
    struct model *model = printer->model;
    const struct value *before = model->scope;
    const char *const *range = ONE_OF(model, ranges);
    uint32_t id = model->next_id++;
    print(printer, "\n[[unroll]] for (float v#d = #s; v#d #s; v#d += #s)", id, range[0], id, range[1], id,
          range[2]);
    remember_variable(model, id, model->single, false);
    loop_body(printer, 4, budget);
    model->scope = before;
}

static void switch_statement(struct printer *printer, uint32_t budget) {
    struct model *model = printer->model;
    uint32_t count = 1 + below(model, 4);
    uint32_t default_case = below(model, count + 1);
    print(printer, "\nswitch (#e & 3u) {", model->word, 1);
    printer->in_switch = true;
    for (uint32_t i = 0, first = below(model, 4); i < count; i++) {
        print(printer, i == default_case ? "\ndefault:" : "\ncase #du:", (first + i) % 4);
        block(printer, FIRST_BODY + i, budget / count, 30);
        if (model->stage == STAGE_WORKGROUP || chance(model, 65))
            append(printer, " break;");
    }
    print(printer, "\n}");
}

/* A copy, a table or a working array, then statements that favour it. */
static void array_statement(struct printer *printer, uint32_t budget) {
    struct model *model = printer->model;
    const struct value *outer_focus[] = {model->focus[0], model->focus[1]};
    uint32_t kind = below(model, 3);
    const struct type *type = kind ? choose_array(model) : choose_aggregate(model);
    const struct value *source = choose_value(model, (struct wanted){.pointer = true, .containing = type});
    uint32_t id = model->next_id++;
    bool is_writable = kind == 2 || chance(model, 25);
    bool is_constant = kind == 1 && !is_writable && chance(model, 40);
    print(printer, "\n#s#t v#d = ", is_constant ? "const " : "", type, id);
    if (source && kind != 1)
        print_place_in(printer, model->focus[1] = source, type);
    else
        print_literal(printer, type);
    append(printer, ";");
    if (!is_constant && has_feature(model, 45))
        print_refill(printer, id, type, source ? model->focus[1] = source : NULL);
    const struct value *local = model->focus[0] = remember_variable(model, id, type, is_writable);
    if (type->element && chance(model, kind == 2 ? 80 : 25) && model->repeats * type->length < MAX_COST / 8)
        loop(printer, type->length, budget + 1);
    else
        print_statements(printer, FIRST_BODY, budget);
    for (uint32_t i = 0; i < 2; i++)
        if (is_kept(model))
            observe(printer, local);
    memcpy(model->focus, outer_focus, sizeof outer_focus);
}

static void compound_statement(struct printer *printer, uint32_t budget) {
    struct model *model = printer->model;
    const struct printer outer = *printer;
    uint32_t kind = below(model, 100);
    printer->is_divergent = true;
    if (!is_kept(model)) {
        print_statements(printer, FIRST_BODY, budget);
    } else if (kind < 3 && !model->recipe->for_driver && model->repeats < MAX_COST / 20) {
        float_loop(printer, budget);
    } else if (kind < 25 && model->repeats < MAX_COST / 20) {
        loop(printer, 1 + below(model, 4), budget);
    } else if (kind < 50) {
        array_statement(printer, budget);
    } else if (kind < 62) {
        switch_statement(printer, budget);
    } else {
        bool has_else = kind % 2;
        print(printer, "\nif (#e)", model->boolean, 1);
        block(printer, FIRST_BODY, budget >> has_else, 45);
        if (has_else) {
            append(printer, " else");
            block(printer, SECOND_BODY, budget / 2, 25);
        }
    }
    printer->in_loop = outer.in_loop;
    printer->in_switch = outer.in_switch;
    printer->is_divergent = outer.is_divergent;
}

static void statement(struct printer *printer, uint32_t budget) {
    struct model *model = printer->model;
    uint32_t kind = below(model, 100);
    model->cost += model->repeats;
    if (model->stage == STAGE_WORKGROUP && !printer->is_divergent && kind < 25)
        print(printer, "\nexchange(#e, #e);", model->word, 1, model->word, 0);
    else if (budget > 1 || (budget && kind >= 70))
        compound_statement(printer, budget - 1);
    else
        simple_statement(printer);
}

void print_statements(struct printer *printer, enum child child, uint32_t budget) {
    struct model *model = printer->model;
    struct node outer;
    if (enter_node(model, child, &outer)) {
        for (uint32_t left = choose_statement_count(model, budget); left > 0; left--) {
            uint32_t share = take_share(model, &budget, left);
            struct node parent;
            if (enter_node(model, NEXT_CHILD, &parent))
                statement(printer, share);
            model->node = parent;
        }
    }
    model->node = outer;
}
