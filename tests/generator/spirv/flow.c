/*
 * Structured control flow, in every shape that the rules allow. What is in scope after a join is what
 * dominates it, so values and pointers leave loops and arms wherever they legally can.
 */
#include "generator/spirv/writer.h"

enum {
    MAX_CASES = 4,
};

void open_block(struct writer *writer, uint32_t label) {
    emit(writer, SpvOpLabel, WORDS(label));
    writer->block = label;
}

struct join new_join(struct writer *writer) {
    return (struct join){.label = new_id(writer)};
}

/* Notes a branch from the open block, and returns the label to branch to. */
static uint32_t edge_to(struct writer *writer, struct join *join) {
    struct edge edge = {join->edges, writer->block, writer->model->scope};
    if (!join->edges || join->edges->block != writer->block)
        join->edges = job_copy(writer->model->job, &edge, 1, sizeof edge);
    return join->label;
}

static void terminate(struct writer *writer, uint32_t opcode, uint32_t count, const uint32_t *words) {
    emit(writer, opcode, count, words);
    writer->block = 0;
}

void branch(struct writer *writer, struct join *join) {
    if (writer->block)
        terminate(writer, SpvOpBranch, WORDS(edge_to(writer, join)));
}

void branch_if(struct writer *writer, uint32_t test, struct join *if_true, struct join *if_false) {
    terminate(writer, SpvOpBranchConditional,
              WORDS(test, edge_to(writer, if_true), edge_to(writer, if_false)));
}

static const struct value *common_scope(const struct value *a, const struct value *b) {
    while (a != b && a && b)
        if (a->depth > b->depth)
            a = a->outer;
        else
            b = b->outer;
    return a == b ? a : NULL;
}

const struct type *choose_phi_type(struct model *model) {
    return chance(model, 20) ? model->boolean : chance(model, 40) ? model->word : choose_type(model);
}

/* Each edge brings one of its own newest values, if it has one of the type. */
static void make_phi(struct writer *writer, const struct join *join, const struct value *common) {
    struct model *model = writer->model;
    const struct value *after = model->scope;
    const struct type *type = choose_phi_type(model);
    u32_vector words = {0};
    for (const struct edge *edge = join->edges; edge; edge = edge->next) {
        model->scope = edge->scope;
        const struct value *own = choose_value(model, (struct wanted){.type = type, .newer_than = common});
        uint32_t pair[] = {own && chance(model, 80) ? own->id : existing_value(writer, type), edge->block};
        VECTOR_APPEND(model->job, words, pair, 2);
    }
    model->scope = after;
    remember_result(writer, result(writer, SpvOpPhi, type, words.count, words.items), type);
}

bool open_join(struct writer *writer, const struct join *join) {
    struct model *model = writer->model;
    open_block(writer, join->label);
    if (!join->edges)
        return false;
    const struct value *common = join->edges->scope;
    for (const struct edge *edge = join->edges; edge; edge = edge->next)
        common = common_scope(common, edge->scope);
    model->scope = common;
    for (uint32_t i = 0; i < 2; i++) {
        struct node parent;
        if (enter_node(model, NEXT_CHILD, &parent) && chance(model, join->edges->next ? 50 : 4))
            make_phi(writer, join, common);
        model->node = parent;
    }
    return true;
}

/* Makes what a construct computed count: a phi, or a value that outlives it. */
static void observe_newer(struct writer *writer, const struct value *before) {
    struct model *model = writer->model;
    struct node parent;
    if (enter_node(model, NEXT_CHILD, &parent) && writer->block && chance(model, 70)) {
        const struct value *value =
            choose_value(model, (struct wanted){.pointer = chance(model, 30), .newer_than = before});
        if (value && value->storage_class == NOT_A_POINTER)
            observe(writer, value->id, value->type);
        else if (value)
            observe_part(writer, value);
    }
    model->node = parent;
}

void open_merge(struct writer *writer, const struct join *merge, const struct value *before) {
    if (open_join(writer, merge))
        observe_newer(writer, before);
    else
        terminate(writer, SpvOpUnreachable, 0, NULL);
}

static void write_results(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t sum = read_from(writer, writer->checksum);
    if (writer->output.id)
        write_to(writer, writer->output, sum);
    else
        write_to(writer,
                 pointer_to_element(writer, pointer_to_member(writer, writer->buffer, 0),
                                    model->stage == STAGE_WORKGROUP ? writer->invocation.id
                                                                    : word_constant(writer, 0)),
                 sum);
}

void emit_return(struct writer *writer) {
    const struct function *function = writer->model->function;
    if (!function && writer->has_quads)
        write_slope(writer, 0);
    if (!function)
        write_results(writer);
    if (function && function->result)
        terminate(writer, SpvOpReturnValue, WORDS(expression(writer, function->result, 1)));
    else
        terminate(writer, SpvOpReturn, 0, NULL);
}

/* Returns NULL if the one drawn is not open to the code at hand. */
static struct join *choose_exit(struct writer *writer) {
    const struct exits *exits = &writer->exits;
    struct join *const targets[] = {exits->loop_merge,   exits->loop_merge,   exits->loop_continue,
                                    exits->switch_merge, exits->switch_merge, exits->selection_merge};
    return ONE_OF(writer->model, targets);
}

/* In a case within a loop, Mesa's helper may take an erratic path, and vkhone then declines the module. */
bool may_kill(const struct writer *writer) {
    const struct exits *exits = &writer->exits;
    return writer->model->stage == STAGE_FRAGMENT && !exits->in_continue_construct &&
           !(writer->is_from_hlsl && exits->loop_merge && exits->switch_merge);
}

void leave(struct writer *writer) {
    struct model *model = writer->model;
    struct join *target = choose_exit(writer);
    if (writer->exits.in_continue_construct)
        return; /* it could leave a merge block unreachable, which is not allowed there */
    if (target && chance(model, 85))
        branch(writer, target);
    else if (may_kill(writer) && chance(model, model->function ? 35 : 15))
        terminate(writer, SpvOpKill, 0, NULL);
    else if (model->function || (model->stage != STAGE_WORKGROUP && chance(model, 30)))
        emit_return(writer);
}

static void arm(struct writer *writer, enum child child, uint32_t budget, struct join *next) {
    struct model *model = writer->model;
    statements(writer, child, budget);
    struct node parent;
    if (enter_node(model, NEXT_CHILD, &parent) && writer->block && chance(model, 35))
        leave(writer);
    if (!writer->block && next->edges && chance(model, 10)) {
        open_block(writer, new_id(writer)); /* nothing branches to it */
        simple_statement(writer);
    }
    model->node = parent;
    branch(writer, next);
}

static void selection_merge(struct writer *writer, const struct join *merge) {
    static const uint32_t controls[] = {
        0, 0, 0, 0, SpvSelectionControlFlattenMask, SpvSelectionControlDontFlattenMask};
    emit(writer, SpvOpSelectionMerge, WORDS(merge->label, ONE_OF(writer->model, controls)));
}

struct guard open_guard(struct writer *writer, uint32_t test) {
    struct guard guard = {writer->block, new_join(writer), writer->model->scope};
    struct join inside = new_join(writer);
    selection_merge(writer, &guard.merge);
    branch_if(writer, test, &inside, &guard.merge);
    open_block(writer, inside.label);
    return guard;
}

void close_guard(struct writer *writer, struct guard *guard) {
    branch(writer, &guard->merge);
    open_block(writer, guard->merge.label);
    writer->model->scope = guard->scope;
}

/* Where invocations meet again before a merge is not defined. Subgroups, quads and push constants mind. */
static bool may_meet_early(const struct writer *writer) {
    return writer->model->stage == STAGE_SINGLE ||
           (writer->model->stage != STAGE_WORKGROUP && !writer->has_quads &&
            writer->inputs.storage_class != SpvStorageClassPushConstant);
}

static void if_statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    struct join merge = new_join(writer);
    struct join rejoin = new_join(writer);
    struct join arms[] = {new_join(writer), new_join(writer)};
    struct join *end = may_meet_early(writer) && chance(model, 10) ? &rejoin : &merge;
    bool has_else = chance(model, 50);
    bool swaps = chance(model, 25);
    uint32_t test = condition(writer);
    const struct value *before = model->scope;
    struct join *targets[] = {&arms[0], has_else ? &arms[1] : end};
    if (!has_else && chance(model, 4))
        targets[1] = targets[0];
    selection_merge(writer, &merge);
    branch_if(writer, test, targets[swaps], targets[!swaps]);

    writer->exits.selection_merge = &merge;
    for (uint32_t i = 0; i <= has_else; i++) {
        open_join(writer, &arms[i]);
        arm(writer, FIRST_BODY + i, budget >> has_else, end);
    }
    if (rejoin.edges) {
        open_join(writer, &rejoin);
        arm(writer, NEXT_CHILD, 1, &merge);
    }
    open_merge(writer, &merge, before);
}

void exit_if(struct writer *writer, uint32_t test, bool exits_on, struct join *target) {
    struct join rest = new_join(writer);
    struct join detour = new_join(writer);
    uint32_t form = target == writer->exits.selection_merge ? 0 : below(writer->model, 4);
    if (form >= 2)
        selection_merge(writer, &rest);
    struct join *out = form == 3 ? &detour : target;
    branch_if(writer, test, exits_on ? out : &rest, exits_on ? &rest : out);
    if (detour.edges) {
        open_join(writer, &detour);
        branch(writer, target);
    }
    open_join(writer, &rest);
}

static uint32_t choose_selector(struct writer *writer, const struct type *type, uint64_t lowest) {
    uint32_t value = expression(writer, type, 1);
    value = result(writer, SpvOpBitwiseAnd, type, WORDS(value, constant(writer, type, 7)));
    if (chance(writer->model, 15))
        return constant(writer, type, lowest + below(writer->model, 8));
    return lowest ? result(writer, SpvOpIAdd, type, WORDS(value, constant(writer, type, lowest))) : value;
}

/* A case falls only into the one that is listed next. The default may be anywhere, or be the merge. */
static void switch_statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    const struct type *type = choose_scalar(model, SpvOpTypeInt);
    uint64_t lowest = chance(model, 70) ? 0 : choose_bits(model, type) - 3;
    uint32_t count = 1 + below(model, MAX_CASES);
    uint32_t default_case = below(model, count + 1);
    struct join cases[MAX_CASES + 1];
    for (uint32_t i = 0; i <= count; i++)
        cases[i] = new_join(writer);
    struct join *merge = &cases[count];

    uint32_t words[2 + 8 * 3] = {choose_selector(writer, type, lowest)};
    uint32_t length = 2;
    words[1] = edge_to(writer, &cases[default_case]);
    for (uint32_t i = 0, used = 0, first = below(model, 8); i < count; i++)
        for (uint32_t k = i == default_case ? chance(model, 15) : 1 + chance(model, 30); k > 0; k--) {
            length += literal_words(type, lowest + (first + 3 * used++) % 8, words + length);
            words[length++] = edge_to(writer, &cases[i]);
        }
    const struct value *before = model->scope;
    selection_merge(writer, merge);
    terminate(writer, SpvOpSwitch, length, words);

    writer->exits.switch_merge = merge;
    writer->exits.selection_merge = NULL;
    for (uint32_t i = 0; i < count; i++) {
        open_join(writer, &cases[i]);
        bool falls = may_meet_early(writer) && chance(model, 35);
        arm(writer, FIRST_BODY + i, budget / count, falls ? &cases[i + 1] : merge);
    }
    open_merge(writer, merge, before);
}

/* A variable or a phi that is defined only under a condition, and used only under the same one. */
static void guarded_statement(struct writer *writer) {
    struct model *model = writer->model;
    const struct type *type = choose_type(model);
    struct value local = new_variable(writer, SpvStorageClassFunction, type, 0);
    uint32_t test = condition(writer);
    uint32_t value = 0;
    for (uint32_t round = 0; round < 2; round++) {
        struct guard guard = open_guard(writer, test);
        uint32_t arm = writer->block;
        if (round == 0)
            write_to(writer, local, value = expression(writer, type, 1));
        else
            observe(writer, chance(model, 50) ? value : read_from(writer, local), type);
        close_guard(writer, &guard);
        if (round == 0)
            value = result(
                writer, SpvOpPhi, type,
                WORDS(value, arm, intern(writer, SpvOpUndef, type_id(writer, type), 0, NULL), guard.header));
    }
}

/* The same sum over the subgroup, and then over those of its invocations that take a branch. */
static void subgroup_statement(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t words[] = {word_constant(writer, SpvScopeSubgroup), SpvGroupOperationReduce,
                        writer->invocation.id};
    observe(writer, result(writer, SpvOpGroupNonUniformIAdd, model->word, COUNT_OF(words), words),
            model->word);
    uint32_t test = result(writer, SpvOpINotEqual, model->boolean,
                           WORDS(writer->invocation.id, word_constant(writer, below(model, GROUP_SIZE))));
    struct join inside = new_join(writer);
    struct join merge = new_join(writer);
    selection_merge(writer, &merge);
    branch_if(writer, test, &inside, &merge);
    open_join(writer, &inside);
    observe(writer, result(writer, SpvOpGroupNonUniformIAdd, model->word, COUNT_OF(words), words),
            model->word);
    branch(writer, &merge);
    open_join(writer, &merge);
}

/* An index, a shift count or a divisor that is out of range wherever the test in front of it fails. */
static void range_test_statement(struct writer *writer) {
    struct model *model = writer->model;
    const struct value *whole =
        choose_value(model, (struct wanted){.pointer = true, .containing = choose_array(model)});
    const struct value *small =
        choose_value(model, (struct wanted){.type = model->word, .max_bound = UINT32_MAX});
    bool indexes = whole && whole->type->opcode == SpvOpTypeArray;
    uint32_t limit = word_constant(writer, indexes ? whole->type->length : 32);
    uint32_t value = small ? result(writer, SpvOpIAdd, model->word,
                                    WORDS(small->id, word_constant(writer, below(model, 4) - 1)))
                           : expression(writer, model->word, 0);
    bool divides = !indexes && chance(model, 50);
    uint32_t test =
        divides ? result(writer, SpvOpINotEqual, model->boolean, WORDS(value, word_constant(writer, 0)))
                : result(writer, SpvOpULessThan, model->boolean, WORDS(value, limit));
    struct join inside = new_join(writer);
    struct join merge = new_join(writer);
    const struct value *before = model->scope;
    selection_merge(writer, &merge);
    branch_if(writer, test, &inside, &merge);
    open_join(writer, &inside);
    if (indexes) {
        struct value element = pointer_to_element(writer, *whole, value);
        if (element.is_writable && chance(model, 50))
            write_to(writer, element, expression(writer, element.type->plain, 0));
        else
            remember_result(writer, read_from(writer, element), element.type->plain);
    } else {
        uint32_t opcode = divides ? SpvOpUDiv : SpvOpShiftLeftLogical;
        remember_result(writer,
                        result(writer, opcode, model->word, WORDS(expression(writer, model->word, 0), value)),
                        model->word);
    }
    branch(writer, &merge);
    open_merge(writer, &merge, before);
}

/* A construct whose own choice is cut leaves its first body in its place. */
static void compound_statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    const struct exits outer_exits = writer->exits;
    uint32_t kind = below(model, 100);
    writer->exits.is_divergent = true;
    if (!is_kept(model))
        statements(writer, FIRST_BODY, budget);
    else if (kind < (model->long_array ? 15 : 28) && model->repeats < MAX_COST / 20)
        loop(writer, (struct loop_purpose){.trips = chance(model, 5) ? 0 : 1 + below(model, 4)}, budget);
    else if (kind < 40 && model->long_array && model->repeats < MAX_COST / 20)
        long_array_statement(writer, budget);
    else if (kind < 53)
        array_statement(writer, budget);
    else if (kind < 67)
        switch_statement(writer, budget);
    else
        if_statement(writer, budget);
    writer->exits = outer_exits;
}

/* Sometimes writes a statement for a feature that only some programs have, and returns whether it did. */
static bool feature_statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    if (writer->has_quads && chance(model, 30))
        quad_statement(writer);
    else if (writer->has_memory_model && chance(model, 20))
        texel_statement(writer);
    else if (writer->own_words[0].id && chance(model, 15))
        alias_statement(writer, writer->own_words[0], writer->own_words[1]);
    else if (writer->reference && model->repeats < MAX_COST / 20 && chance(model, 20))
        reference_statement(writer, budget - 1);
    else
        return false;
    return true;
}

/* With a budget of 0 it stays within the open block. */
static void statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    struct join *exit = choose_exit(writer);
    uint32_t kind = below(model, 100);
    model->cost += model->repeats;
    if (writer->has_lines)
        emit(writer, SpvOpLine, WORDS(writer->file_name, 1 + below(model, 100), 0));
    if (budget && feature_statement(writer, budget))
        return;
    if (budget && model->stage == STAGE_WORKGROUP && !writer->exits.is_divergent && kind < 25)
        exchange_statement(writer);
    else if (budget && exit && kind < 25)
        exit_if(writer, condition(writer), kind % 2, exit);
    else if (budget && kind >= 32 && kind < 35 && writer->invocation.id)
        subgroup_statement(writer);
    else if (budget && kind >= 98)
        guarded_statement(writer);
    else if (budget && kind >= 25 && kind < 32)
        range_test_statement(writer);
    else if (budget > 1 || (budget && kind >= 75))
        compound_statement(writer, budget - 1);
    else
        simple_statement(writer);
}

void statements(struct writer *writer, enum child child, uint32_t budget) {
    struct model *model = writer->model;
    struct node outer;
    if (enter_node(model, child, &outer)) {
        for (uint32_t left = choose_statement_count(model, budget); left > 0 && writer->block; left--) {
            uint32_t share = take_share(model, &budget, left);
            struct node parent;
            if (enter_node(model, NEXT_CHILD, &parent))
                statement(writer, share);
            model->node = parent;
        }
    }
    model->node = outer;
}
