/* The printer's notation, and that the validator catches each kind of broken stream. */
#include "ir/builder.h"
#include "ir/print.h"
#include "ir/validate.h"
#include "opt/walk/inspect.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The positions in the stream that `build` makes. */
enum {
    LOOP = 1,
    COUNTER,
    VARIABLE,
    IS_DONE,
    IF,
    IN_ARM,
    BREAK,
    ELSE,
    SKIP,
    END_IF,
    CONTINUE,
    CONTINUING,
    NEXT,
    REPEAT,
    END_LOOP,
    AFTER,
    RETURN,
};

struct fixture {
    struct job job;
    struct ir_module module;
    struct ir_builder builder;
    struct ir_body body;
    struct ir_inst *insts;
};

static ir_value add(struct ir_builder *builder, uint16_t op, ir_value type, ir_value a, ir_value b) {
    return ir_append(builder, &(struct ir_inst){.op = op,
                                                .type = type,
                                                .count = 2,
                                                .operands = (uint32_t[]){a, b},
                                                .ids = IR_ALL_IDS,
                                                .flags = spv_effects(op)});
}

static void build_loop(struct ir_module *module, struct ir_builder *builder) {
    ir_value uint = ir_uint_type(module);
    ir_slot counter = ir_new_slots(builder, 1, uint, IR_NEVER, 0);
    ir_set(builder, counter, ir_uint(module, 0));
    uint32_t loop = ir_open_loop(builder, (uint32_t[]){SpvLoopControlNoneMask}, 1);
    ir_carry(builder, counter);
    ir_append(builder, &(struct ir_inst){.op = SpvOpVariable,
                                         .type = ir_pointer_type(module, SpvStorageClassFunction, uint),
                                         .count = 1,
                                         .operands = (uint32_t[]){SpvStorageClassFunction}});
    add(builder, SpvOpULessThan, ir_bool_type(module), COUNTER, ir_uint(module, 4));
    ir_open_if(builder, IS_DONE, true, SpvSelectionControlNoneMask);
    add(builder, SpvOpIMul, uint, COUNTER, COUNTER);
    ir_exit(builder, loop, IR_TO_END);
    ir_end_guard(builder);
    ir_exit(builder, loop, IR_TO_NEXT);
    ir_continuing(builder);
    ir_set(builder, counter, add(builder, SpvOpIAdd, uint, COUNTER, ir_uint(module, 1)));
    ir_repeat(builder, 0, false);
    ir_end(builder);
}

static void build(struct job *job, void *context) {
    struct fixture *fixture = context;
    fixture->module.job = job;
    ir_init_globals(&fixture->module);
    ir_begin(&fixture->builder, &fixture->module);
    build_loop(&fixture->module, &fixture->builder);
    add(&fixture->builder, SpvOpISub, ir_uint_type(&fixture->module), IN_ARM, COUNTER);
    ir_append(&fixture->builder, &(struct ir_inst){.op = SpvOpReturn, .flags = spv_effects(SpvOpReturn)});
    ir_finish(&fixture->builder, &fixture->body);
    fixture->insts = fixture->body.insts.items;
}

static int set_up(void **state) {
    static struct fixture fixture;
    *state = memset(&fixture, 0, sizeof fixture);
    job_init(&fixture.job, NULL);
    return !job_try(&fixture.job, build, &fixture);
}

static int tear_down(void **state) {
    job_finish(&((struct fixture *)*state)->job);
    return 0;
}

static void validate(struct job *job, void *context) {
    const struct fixture *fixture = context;
    (void)job;
    ir_validate_flow(&fixture->module, &fixture->body);
    ir_validate_types(&fixture->module, &fixture->body);
}

static void assert_fault(struct fixture *fixture, const char *fault) {
    assert_false(job_try(&fixture->job, validate, fixture));
    assert_int_equal(fixture->job.status, VKHONE_INTERNAL_ERROR);
    if (!strstr(fixture->job.reason, fault))
        fail_msg("expected '%s', not '%s'", fault, fixture->job.reason);
}

/* Breaks one field of a valid stream, expects the fault, and mends the field. */
#define ASSERT_CAUGHT(fixture, field, wrong, fault)                                                          \
    do {                                                                                                     \
        __typeof__(field) right = (field);                                                                   \
        (field) = (wrong);                                                                                   \
        assert_fault(fixture, fault);                                                                        \
        (field) = right;                                                                                     \
        assert_true(job_try(&(fixture)->job, validate, fixture));                                            \
    } while (0)

static void broken_markers_are_caught(void **state) {
    struct fixture *fixture = *state;
    struct ir_inst *insts = fixture->insts;
    ASSERT_CAUGHT(fixture, insts[IF].link, END_IF, "does not link");
    ASSERT_CAUGHT(fixture, insts[CONTINUING].link, RETURN + 1, "does not link");
    ASSERT_CAUGHT(fixture, insts[ELSE].scope, LOOP, "innermost scope");
    ASSERT_CAUGHT(fixture, insts[BREAK].op, SpvOpNop, "control runs into");
    ASSERT_CAUGHT(fixture, insts[IN_ARM].flags, SPV_TERMINATES, "cannot be reached");
    ASSERT_CAUGHT(fixture, insts[RETURN].flags, 0, "does not end the function");
    ASSERT_CAUGHT(fixture, fixture->body.contents, IR_HAS_LOOPS, "contents");
    ASSERT_CAUGHT(fixture, fixture->body.depth, 1, "depth");
}

static void broken_exits_and_phis_are_caught(void **state) {
    struct fixture *fixture = *state;
    struct ir_inst *insts = fixture->insts;
    ASSERT_CAUGHT(fixture, insts[CONTINUE].scope, IF, "not open");
    ASSERT_CAUGHT(fixture, insts[BREAK].link, END_IF, "may not name");
    ASSERT_CAUGHT(fixture, insts[BREAK].operands[IR_EXIT_EDGE], 1, "edge number");
    ASSERT_CAUGHT(fixture, insts[COUNTER].count, 1, "one operand for each edge");
    ASSERT_CAUGHT(fixture, insts[AFTER].op, SpvOpPhi, "one operand for each edge");
    ASSERT_CAUGHT(fixture, insts[IS_DONE].op, SpvOpPhi, "follows no label");
}

static void broken_uses_are_caught(void **state) {
    struct fixture *fixture = *state;
    struct ir_inst *insts = fixture->insts;
    ASSERT_CAUGHT(fixture, insts[IN_ARM].operands[0], NEXT, "before its definition");
    ASSERT_CAUGHT(fixture, insts[COUNTER].operands[IR_EDGE_ENTRY], NEXT, "before its definition");
    ASSERT_CAUGHT(fixture, insts[NEXT].operands[0], IN_ARM, "does not dominate");
    ASSERT_CAUGHT(fixture, insts[AFTER].operands[0], NEXT, "does not dominate");
    ASSERT_CAUGHT(fixture, insts[COUNTER].operands[IR_EDGE_BACK], IN_ARM, "does not dominate");
    ASSERT_CAUGHT(fixture, insts[AFTER].operands[0], VARIABLE, "after its loop");
    ASSERT_CAUGHT(fixture, insts[AFTER].operands[0], UINT32_MAX, "does not exist");
    ir_remove(&insts[IN_ARM]);
    assert_fault(fixture, "was removed");
}

static void a_pointer_ends_with_its_variable(void **state) {
    struct fixture *fixture = *state;
    fixture->insts[IN_ARM].op = SpvOpAccessChain;
    fixture->insts[IN_ARM].operands[SPV_POINTER] = VARIABLE;
    assert_fault(fixture, "after its loop");
    fixture->insts[AFTER].op = SpvOpAccessChain;
    assert_true(job_try(&fixture->job, validate, fixture));
}

static void wrong_types_are_caught(void **state) {
    struct fixture *fixture = *state;
    struct ir_inst *insts = fixture->insts;
    ASSERT_CAUGHT(fixture, insts[IF].operands[IR_CONDITION], COUNTER, "wrong type");
    ASSERT_CAUGHT(fixture, insts[COUNTER].operands[IR_EDGE_BACK], IS_DONE, "wrong type");
    ASSERT_CAUGHT(fixture, insts[IN_ARM].op, SpvOpStore, "wrong type");
    insts[COUNTER].type = insts[VARIABLE].type;
    insts[COUNTER].operands[IR_EDGE_ENTRY] = ir_undef(&fixture->module, insts[VARIABLE].type);
    insts[COUNTER].operands[IR_EDGE_BACK] = COUNTER;
    assert_fault(fixture, "logical pointer");
}

static void inspect_a_walk(struct job *job, void *context) {
    struct fixture *fixture = context;
    struct optimizer opt = {.job = job,
                            .module = &fixture->module,
                            .options = &(vkhone_options){.flags = VKHONE_VALIDATE},
                            .function = &(struct ir_function){0}};
    inspect(&opt, &fixture->body, "legalize");
}

static void a_fault_names_its_walk_and_checking_costs_no_fuel(void **state) {
    struct fixture *fixture = *state;
    fixture->job.fuel = 0;
    assert_true(job_try(&fixture->job, inspect_a_walk, fixture));
    assert_int_equal(fixture->job.fuel, 0);
    fixture->insts[NEXT].operands[0] = IN_ARM;
    assert_false(job_try(&fixture->job, inspect_a_walk, fixture));
    assert_int_equal(fixture->job.status, VKHONE_INTERNAL_ERROR);
    assert_non_null(strstr(fixture->job.reason, "after legalize: instruction 13 "));
}

static void a_stream_prints_as_the_manual_shows(void **state) {
    struct fixture *fixture = *state;
    ir_text text = {0};
    ir_remove(&fixture->insts[VARIABLE]);
    ir_print(&fixture->module, &fixture->body, &text);
    assert_string_equal(text.items, "   1  LOOP\n"
                                    "   2    Phi 0, %13 : u32\n"
                                    "   4    ULessThan %2, 4 : bool\n"
                                    "   5    IF not %4\n"
                                    "   6      IMul %2, %2 : u32\n"
                                    "   7      EXIT to 15\n"
                                    "   8    ELSE\n"
                                    "   9      EXIT to 10\n"
                                    "  10    END\n"
                                    "  11    EXIT to 12\n"
                                    "  12  CONTINUING\n"
                                    "  13    IAdd %2, 1 : u32\n"
                                    "  14    REPEAT\n"
                                    "  15  END\n"
                                    "  16  ISub %6, %2 : u32\n"
                                    "  17  Return\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(broken_markers_are_caught, set_up, tear_down),
        cmocka_unit_test_setup_teardown(broken_exits_and_phis_are_caught, set_up, tear_down),
        cmocka_unit_test_setup_teardown(broken_uses_are_caught, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_pointer_ends_with_its_variable, set_up, tear_down),
        cmocka_unit_test_setup_teardown(wrong_types_are_caught, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_fault_names_its_walk_and_checking_costs_no_fuel, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_stream_prints_as_the_manual_shows, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
