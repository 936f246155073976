/*
 * Puts the copies of a function together behind a tree of tests:
 *
 *     if (a == 1 && b == 2) { if (c == 3) { first; }  if (c == 4) { second; } }  general;
 *
 * Each copy ends the invocation. Variants share the tests that they have in common, and come in the order in
 * which they were given. Tests compare bits, so NaN and -0 are values like any other.
 *
 * Shared tests get a branch of their own only if it skips many others, or ones that may not be made yet. A
 * driver turns a return from a nested branch into a flag, which all the code after it then depends on.
 */
#include "opt/freeze/guard.h"

#include "ir/number.h"

enum {
    FEW_TESTS = 32
};

struct shared_variable {
    ir_value value;
    const struct ir_body *user; /* the latest copy to take it */
};

struct guard {
    struct ir_builder *builder;
    struct ir_module *module;
    VECTOR(struct shared_variable) variables;
    u32_vector map;
};

/* ---- Copies ---- */

/* Only one copy runs, so all share their local arrays. A driver would give each its own scratch memory. */
static ir_value shared_variable(struct guard *guard, const struct ir_body *copy,
                                const struct ir_inst *variable) {
    job_spend(guard->module->job, guard->variables.count);
    for (uint32_t i = 0; i < guard->variables.count; i++) {
        struct shared_variable *shared = &guard->variables.items[i];
        if (shared->user != copy && ir_equal(&guard->builder->body.insts.items[shared->value], variable)) {
            shared->user = copy;
            return shared->value;
        }
    }
    ir_value value = ir_append(guard->builder, variable);
    VECTOR_PUSH(guard->module->job, guard->variables, (struct shared_variable){value, copy});
    return value;
}

/* The first call for a copy declares the variables that it lacks, and must come before any test. */
static void map_variables(struct guard *guard, const struct ir_body *copy) {
    VECTOR_RESET_ZERO(guard->module->job, guard->map, copy->insts.count);
    for (uint32_t i = 0; i < guard->variables.count; i++)
        guard->variables.items[i].user = NULL;
    for (uint32_t i = 1; copy->contents & IR_HAS_VARIABLES && i < copy->insts.count; i++)
        if (copy->insts.items[i].op == SpvOpVariable)
            guard->map.items[i] = shared_variable(guard, copy, &copy->insts.items[i]);
}

static void add_copy(struct guard *guard, const struct ir_body *copy) {
    map_variables(guard, copy);
    ir_splice(guard->builder, copy, guard->map.items);
}

static void close_test(struct guard *guard) {
    if (guard->builder->reachable)
        ir_exit(guard->builder, ir_innermost(guard->builder), IR_TO_END);
    ir_end_guard(guard->builder);
}

/* ---- Early exits ---- */

/* Computes a condition of the old body again. All that it needs comes before it, and may be repeated. */
static ir_value add_condition(struct guard *guard, const struct ir_body *body, ir_value condition) {
    struct job *job = guard->module->job;
    if (ir_is_global(condition))
        return condition;
    map_variables(guard, body);
    ir_value *map = guard->map.items;
    bool *is_needed = JOB_NEW(job, bool, condition + 1);
    is_needed[condition] = true;
    for (uint32_t i = condition; i; i--) {
        const struct ir_inst *inst = &body->insts.items[i];
        IR_FOR_VALUES (j, inst)
            if (is_needed[i] && !ir_is_global(inst->operands[j]))
                is_needed[inst->operands[j]] = true;
    }
    for (uint32_t i = 1; i <= condition; i++) {
        if (!is_needed[i] || map[i])
            continue;
        map[i] = ir_append(guard->builder, &body->insts.items[i]);
        struct ir_inst *copy = &guard->builder->body.insts.items[map[i]];
        IR_FOR_VALUES (j, copy)
            copy->operands[j] = ir_is_global(copy->operands[j]) ? copy->operands[j] : map[copy->operands[j]];
    }
    return map[condition];
}

static void add_early_exit(struct guard *guard, const struct ir_body *body, struct early_exit exit,
                           const struct ir_body *leaving) {
    ir_value condition = add_condition(guard, body, body->insts.items[exit.position].operands[IR_CONDITION]);
    ir_open_if(guard->builder, condition, !exit.leaves_on, SpvSelectionControlNoneMask);
    add_copy(guard, leaving);
    close_test(guard);
}

/* ---- One test ---- */

static ir_value add(struct guard *guard, uint32_t op, ir_value type, const uint32_t *operands,
                    uint32_t count) {
    return ir_append(guard->builder, &(struct ir_inst){.op = (uint16_t)op,
                                                       .type = type,
                                                       .count = (uint16_t)count,
                                                       .operands = (uint32_t *)operands,
                                                       .ids = op == SpvOpCompositeExtract ? 1 : IR_ALL_IDS,
                                                       .flags = spv_effects(op)});
}

#define ADD(guard, op, type, ...)                                                                            \
    add(guard, op, type, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

static ir_value add_load(struct guard *guard, const struct field *field) {
    struct ir_module *module = guard->module;
    uint32_t chain[SPV_CHAIN_INDICES + PATH_MAX_DEPTH] = {field->path.variable};
    for (uint32_t i = 0; i < field->path.depth; i++)
        chain[SPV_CHAIN_INDICES + i] = ir_uint(module, field->path.indices[i]);
    uint32_t storage_class = ir_storage_class(module, ir_global(module, field->path.variable)->type);
    ir_value type = ir_pointer_type(module, storage_class, field->type);
    return ADD(guard, SpvOpLoad, field->type,
               add(guard, SpvOpAccessChain, type, chain, SPV_CHAIN_INDICES + field->path.depth));
}

static ir_value add_equal(struct guard *guard, ir_value word, uint64_t bits) {
    return ADD(guard, SpvOpIEqual, ir_bool_type(guard->module), word, ir_uint(guard->module, (uint32_t)bits));
}

static ir_value add_and(struct guard *guard, ir_value a, ir_value b) {
    return a ? ADD(guard, SpvOpLogicalAnd, ir_bool_type(guard->module), a, b) : b;
}

/* The module need not have integers as narrow or as wide as the field, so this compares 32 bits at a time. */
static ir_value add_test(struct guard *guard, const struct field *field, uint64_t bits) {
    struct ir_module *module = guard->module;
    ir_value word_type = ir_uint_type(module);
    ir_value value = add_load(guard, field);
    uint32_t width = ir_scalar_width(module, field->type);
    if (width == 64) {
        ir_value pair = ADD(guard, SpvOpBitcast, ir_vector_type(module, word_type, 2), value);
        ir_value low = add_equal(guard, ADD(guard, SpvOpCompositeExtract, word_type, pair, 0), bits);
        return add_and(guard, low,
                       add_equal(guard, ADD(guard, SpvOpCompositeExtract, word_type, pair, 1), bits >> 32));
    }
    if (ir_op_of(module, field->type) == SpvOpTypeInt)
        return add_equal(guard, width == 32 ? value : ADD(guard, SpvOpUConvert, word_type, value), bits);
    if (width == 16 && ir_has(module, field->type, IR_MEMORY_ONLY)) {
        /* Its only use is to be widened, and variant.c has seen that this is exact. */
        struct number wide = {.width = 32, .lane_count = 1};
        evaluate(SpvOpFConvert, &(struct number){16, 1, {bits}}, 1, true, &wide);
        value = ADD(guard, SpvOpFConvert, ir_float_type(module), value);
        bits = wide.lanes[0];
    } else if (width == 16) {
        value = ADD(guard, SpvOpCompositeConstruct, ir_vector_type(module, field->type, 2), value, value);
        bits |= bits << 16;
    }
    return add_equal(guard, ADD(guard, SpvOpBitcast, word_type, value), bits);
}

/* ---- The tree ---- */

struct group {
    struct variant **variants;
    uint32_t count;
};

/* The stage of the tests that a variant may make next, or UINT32_MAX if it has passed all. */
static uint32_t next_stage(const struct variant *variant) {
    for (uint32_t i = 0; i < variant->tests.count; i++)
        if (!variant->tests.items[i].is_emitted)
            return variant->tests.items[i].stage;
    return UINT32_MAX;
}

/* A variant's own test of a field, if it wants the same value as `leader` and may make that test next. */
static struct field_test *same_test(struct variant *variant, const struct variant *leader, uint32_t field) {
    job_spend(variant->fields->module->job, variant->tests.count / 8);
    for (uint32_t i = 0; i < variant->tests.count; i++) {
        struct field_test *test = &variant->tests.items[i];
        if (test->field == field)
            return !test->is_emitted && test->stage == next_stage(variant) &&
                           variant->values.items[field].bits == leader->values.items[field].bits
                       ? test
                       : NULL;
    }
    return NULL;
}

static uint32_t count_sharers(struct group group, const struct variant *leader, uint32_t field) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < group.count; i++)
        count += same_test(group.variants[i], leader, field) != NULL;
    return count;
}

static void move_to(struct group group, uint32_t from, uint32_t to) {
    struct variant *moved = group.variants[from];
    for (; from > to; from--)
        group.variants[from] = group.variants[from - 1];
    group.variants[to] = moved;
}

/* Moves those to the front that have the first variant's most widely shared test. */
static struct group gather_sharers(struct group group) {
    struct variant *leader = group.variants[0];
    uint32_t best = 0;
    for (uint32_t i = 0, most = 0; i < leader->tests.count; i++) {
        uint32_t field = leader->tests.items[i].field;
        uint32_t sharers = same_test(leader, leader, field) ? count_sharers(group, leader, field) : 0;
        best = sharers > most ? field : best;
        most = sharers > most ? sharers : most;
    }
    struct group sharers = {group.variants, 0};
    for (uint32_t i = 0; i < group.count; i++)
        if (same_test(group.variants[i], leader, best))
            move_to(group, i, sharers.count++);
    return sharers;
}

/* Makes every test of one stage that the whole group shares. */
static ir_value add_shared_tests(struct guard *guard, struct group group) {
    const struct variant *leader = group.variants[0];
    VECTOR(struct field_test *) made = {0};
    ir_value condition = 0;
    for (uint32_t i = 0; i < leader->tests.count; i++) {
        uint32_t field = leader->tests.items[i].field;
        if (count_sharers(group, leader, field) < group.count)
            continue;
        ir_value test = add_test(guard, &leader->fields->list.items[field], leader->values.items[field].bits);
        condition = add_and(guard, condition, test);
        for (uint32_t j = 0; j < group.count; j++)
            VECTOR_PUSH(guard->module->job, made, same_test(group.variants[j], leader, field));
    }
    while (made.count)
        VECTOR_POP(made)->is_emitted = true;
    return condition;
}

/* Whether the group has just a few tests left, all of which may be made now. */
static bool is_nearly_decided(struct group group) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < group.count; i++) {
        const struct variant *variant = group.variants[i];
        uint32_t stage = next_stage(variant);
        for (uint32_t j = 0; j < variant->tests.count; j++)
            if (!variant->tests.items[j].is_emitted &&
                (variant->tests.items[j].stage != stage || ++left > FEW_TESTS))
                return false;
    }
    return true;
}

static void open_test(struct guard *guard, ir_value condition) {
    ir_open_if(guard->builder, condition, false, SpvSelectionControlDontFlattenMask);
}

/*
 * `pending` is 0, or the result of the group's tests that no branch has been taken on. A variant that has
 * passed its tests serves only where none that knows more does.
 */
/* NOLINTNEXTLINE(misc-no-recursion): each level leaves a variant or a stage behind, and both are few */
static void add_group(struct guard *guard, struct group group, ir_value pending) {
    const struct variant *passed = NULL;
    for (uint32_t done; group.count; group = (struct group){group.variants + done, group.count - done}) {
        done = 1;
        if (next_stage(group.variants[0]) == UINT32_MAX) {
            passed = passed ? passed : group.variants[0];
            continue;
        }
        struct group sharers = gather_sharers(group);
        done = sharers.count;
        bool stays_flat = is_nearly_decided(sharers);
        ir_value condition = add_and(guard, pending, add_shared_tests(guard, sharers));
        if (stays_flat) {
            add_group(guard, sharers, condition);
            continue;
        }
        open_test(guard, condition);
        add_group(guard, sharers, 0);
        close_test(guard);
    }
    if (!passed)
        return;
    if (pending)
        open_test(guard, pending);
    add_copy(guard, &passed->body);
    if (pending)
        close_test(guard);
}

void guard_copies(struct ir_builder *builder, struct ir_module *module, struct copies *copies,
                  struct ir_body *body) {
    struct guard guard = {.builder = builder, .module = module};
    ir_begin(builder, module);
    map_variables(&guard, copies->exits.count ? body : &copies->general);
    map_variables(&guard, &copies->general);
    for (uint32_t i = 0; i < copies->exits.count; i++)
        map_variables(&guard, &copies->leaving[i]);
    for (uint32_t i = 0; i < copies->variants.count; i++)
        map_variables(&guard, &copies->variants.items[i]->body);

    for (uint32_t i = 0; i < copies->exits.count; i++)
        add_early_exit(&guard, body, copies->exits.items[i], &copies->leaving[i]);
    add_group(&guard, (struct group){copies->variants.items, copies->variants.count}, 0);
    add_copy(&guard, &copies->general);
    ir_finish(builder, body);
}
