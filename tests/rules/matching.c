/* Which rules hold for a device and a shader, and what they then decide. */
#include "host/job_text.h"
#include "rules/rule.h"
#include "rules/rules.h"
#include "spv/grammar.h"
#include "spv/module.h"

#include <locale.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    NVIDIA = 4,
    INTEL_WINDOWS = 5,
    QUALCOMM = 8,
    MOLTENVK = 14,
    NVK = 24,
    GLSL_SIN = 13,
};

static const struct rule_facts nvidia = {
    .driver_id = NVIDIA,
    .driver_version = 535U << 22 | 104 << 14 | 5 << 6,
    .vendor_id = 0x10de,
    .device_id = 0x2684,
    .driver_info = "535.104.05",
    .device_name = "NVIDIA GeForce RTX 4090",
    .application = "Skyfall",
    .executable = "Z:\\games\\sky\\Game.exe",
    .application_version = 1 << 22 | 20 << 12 | 3,
    .engine_version = 5 << 22,
};

static const struct hash hash = {0x3fa94c1e00112233, 0x445566778899aabb};

#define WORD(a, b, c) ((a) | (b) << 8 | (c) << 16)

struct scene {
    struct rules rules;
    const char *text;
    struct device_rules *device;
    struct rule_decision decision;
};

static void parse(struct job *job, void *context) {
    struct scene *scene = context;
    rule_set_parse(job, &scene->rules.set, "test.rules", job_printf(job, "%s", scene->text));
}

/* Decides for two fragment shaders that have OpKill and Sin. Only those instructions are there. */
static void decide_for(struct scene *scene, const struct rule_facts *facts, const char *text,
                       const char *entry_point) {
    enum {
        SET = 1,
        ANY,
        BOUND
    };
    /* clang-format off */
    uint32_t code[] = {SPV_MAGIC, SPV_VERSION_1_3, 0, BOUND, 0,
                       spv_first_word(SpvOpExtInstImport, 6), SET, 0, 0, 0, 0,
                       spv_first_word(SpvOpEntryPoint, 4), SpvExecutionModelFragment, ANY, WORD('s', 'k', 'y'),
                       spv_first_word(SpvOpEntryPoint, 4), SpvExecutionModelFragment, ANY, WORD('s', 'e', 'a'),
                       spv_first_word(SpvOpString, 3), ANY, WORD('d', '/', 'f'),
                       spv_first_word(SpvOpFunction, 5), ANY, ANY, 0, ANY,
                       spv_first_word(SpvOpExtInst, 6), ANY, ANY, SET, GLSL_SIN, ANY,
                       spv_first_word(SpvOpKill, 1)};
    /* clang-format on */
    memcpy(&code[SPV_HEADER_WORDS + 2], "GLSL.std.450", sizeof "GLSL.std.450");

    *scene = (struct scene){.text = text};
    job_init(&scene->rules.job, NULL);
    assert_true(job_try(&scene->rules.job, parse, scene));
    assert_string_equal(scene->rules.set.faults.count ? scene->rules.set.faults.items[0] : "", "");
    scene->device = device_rules_create(&scene->rules, facts);
    assert_true(device_rules_decide(scene->device, "size", hash, code, sizeof code, &scene->decision));
    if (!entry_point)
        return;
    assert_true(scene->decision.depends_on_use);
    rule_decision_free(&scene->decision);
    assert_true(device_rules_decide_for_use(scene->device, "size", hash, code, sizeof code,
                                            (struct rule_use){.entry_point = entry_point}, &scene->decision));
}

static void decide(struct scene *scene, const struct rule_facts *facts, const char *text) {
    decide_for(scene, facts, text, NULL);
}

static void finish(struct scene *scene) {
    rule_decision_free(&scene->decision);
    device_rules_free(scene->device);
    job_finish(&scene->rules.job);
}

static bool holds_on(const struct rule_facts *facts, const char *conditions) {
    char *text = string_printf("[rule]\n%s\npasses = none\n", conditions);
    struct scene scene;
    decide(&scene, facts, text);
    bool fired = scene.decision.name_count == 1;
    finish(&scene);
    free(text);
    return fired;
}

static void each_condition_holds_and_fails(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"driver = NVIDIA_PROPRIETARY", "driver = MESA_NVK"},
        {"driver = mesa-radv, VK_DRIVER_ID_NVIDIA_PROPRIETARY", "driver = 24"},
        {"driver_version = >=535, <552", "driver_version = >=535, <535.104"},
        {"driver_version = 535.104.05", "driver_version = 535.104.6"},
        {"driver_version = <=535", "driver_version = >535"},
        {"driver_version = 530, 535.*", "driver_version = !=535"},
        {"driver_version = > 535.99", "driver_version = <535.99"},
        {"driver_info = 535.*", "driver_info = 535"},
        {"device = 10DE:2684", "device = 10de:2685"},
        {"device = 1002, 0x10de:*", "device = 1002:2684"},
        {"device_name = *rtx 40[89]0", "device_name = RTX*"},
        {"application = Sky*", "application = Sky"},
        {"engine = *", "engine = ?*"},
        {"executable = game.exe", "executable = *sky*"},
        {"stage = vertex, frag", "stage = vertex, compute"},
        {"uses = OpKill, Sin", "uses = OpTerminateInvocation"},
        {"uses = OpDemoteToHelperInvocationEXT, sin", "uses = Cos"},
        {"uses = OpControlBarrierArriveINTEL, Sin", "uses = OpCooperativeMatrixReduceNV"},
        {"shader = 3", "shader = fa94c1e"},
        {"shader = 00, 3FA94C1E", "shader = 3fa94c1f"},
        {"shader = 3fa94c1e001122334", "shader = 3fa94c1e001122335"},
        {"shader = 3fa94c1e00112233445566778899aabb", "shader = 3fa94c1e00112233445566778899aaba"},
        {"application_version = 1.20.3", "application_version = >1.20"},
        {"engine_version = >=5, <6", "engine_version = <2"},
        {"name = f", "name = d"},
        {"name = D/*", "name = sky"},
        {"entry_point = s*", "entry_point = main"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        for (int fails = 0; fails <= 1; fails++) {
            const char *text = pairs[i][fails];
            int key_length = (int)strcspn(text, "=");
            char *negation = string_printf("%.*s!%s", key_length, text, text + key_length);
            if (holds_on(&nvidia, text) == fails || holds_on(&nvidia, negation) != fails)
                fail_msg("'%s' should %s, unless it is negated", text, fails ? "fail" : "hold");
            free(negation);
        }
    }
    assert_true(holds_on(&nvidia, "shader = 3f, 3fa9\nstage = fragment"));
    assert_false(holds_on(&nvidia, "shader = 3f\nstage = vertex"));
    assert_true(holds_on(&nvidia, "uses = Sin\nuses != Cos\napplication != A*\napplication != B*"));
    assert_false(holds_on(&nvidia, "uses = Sin\nuses != OpKill"));
    assert_false(holds_on(&nvidia, "application != A*\napplication != S*"));
}

static void a_use_tells_entry_points_apart(void **state) {
    (void)state;
    struct scene scene;
    decide_for(
        &scene, &nvidia,
        "[all]\npasses = cse\n[a]\nentry_point = sky\npasses = dce\n[b]\nentry_point != sky\nhide = yes\n"
        "[c]\nentry_point = sea\nspec = 0=1\npasses = none\n",
        "sea");
    assert_string_equal(scene.decision.passes, "size,cse");
    assert_true(scene.decision.hides);
    struct buffer report = device_rules_report(scene.device, RULES_AT_END);
    assert_non_null(strstr(report.text, "\"line\":1,\"shaders\":1}"));
    assert_non_null(strstr(report.text, "\"unmatched\":\"entry_point\",\"wanted\":\"sky\"}"));
    assert_non_null(strstr(report.text, "\"unmatched\":\"spec\""));
    buffer_free(&report);
    finish(&scene);
}

static void versions_are_decoded_by_driver(void **state) {
    (void)state;
    static const struct {
        uint32_t driver, packed;
        const char *text;
    } versions[] = {
        {NVIDIA, 0x85da0140, "535.104.5.0"},
        {NVK, 0x06002008, "24.2.8"},
        {INTEL_WINDOWS, 0x001954d5, "101.5333"},
        {QUALCOMM, 0x80321000, "512.801.0"},
        {MOLTENVK, 10209, "1.2.9"},
    };
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct rule_facts facts = {.driver_id = versions[i].driver, .driver_version = versions[i].packed};
        struct fact_text version = fact_driver_version(&facts);
        assert_string_equal(version.text, versions[i].text);
    }
}

static void later_rules_apply_on_top(void **state) {
    (void)state;
    struct scene scene;
    decide(&scene, &nvidia,
           "[a]\nshader = 3fa9\npasses = -inline\n"
           "[b]\npasses = discard-to-demote\n"
           "[elsewhere]\ndriver = MESA_RADV\npasses = force-nonuniform\n"
           "[c]\nshader = 3\npasses = inline\n");
    assert_string_equal(scene.decision.passes, "size,-inline,discard-to-demote,inline");
    assert_int_equal(scene.decision.name_count, 3);
    assert_string_equal(scene.decision.names[2], "c");
    assert_true(device_rules_may_enable(scene.device, PASS_DISCARD_TO_DEMOTE));
    assert_false(device_rules_may_enable(scene.device, PASS_FORCE_NONUNIFORM));
    finish(&scene);
}

static void the_report_names_the_failing_condition(void **state) {
    (void)state;
    struct scene scene;
    decide(&scene, &nvidia,
           "[a]\npasses = none\n"
           "[b]\ndriver = NVIDIA_PROPRIETARY\ndriver_version = <500\npasses = none\n"
           "[c]\nshader = 3f\nstage = fragment\nuses = OpFAdd\npasses = none\n"
           "[d]\nstage = vertex\nuses = OpKill\npasses = none\n"
           "[e]\nstage = fragment\nuses = Cos\npasses = none\n");
    struct buffer report = device_rules_report(scene.device, RULES_AT_START);
    assert_non_null(strstr(report.text,
                           "\"unmatched\":\"driver_version\",\"wanted\":\"<500\",\"found\":\"535.104.5.0\""));
    assert_non_null(strstr(report.text, "\"stage\":\"vertex\",\"uses\":\"OpKill\"}"));
    buffer_free(&report);
    report = device_rules_report(scene.device, RULES_AT_END);
    assert_null(strstr(report.text, "driver_version"));
    assert_non_null(
        strstr(report.text, "\"name\":\"a\",\"file\":\"test.rules\",\"line\":1,\"shaders\":1}\n"));
    assert_non_null(strstr(report.text, "\"unmatched\":\"uses\",\"wanted\":\"OpFAdd\"}"));
    assert_non_null(strstr(report.text, "\"unmatched\":\"stage\",\"wanted\":\"vertex\"}"));
    assert_non_null(strstr(report.text, "\"unmatched\":\"uses\",\"wanted\":\"Cos\"}"));
    buffer_free(&report);
    finish(&scene);
}

static void rules_with_like_conditions_fire_in_their_order(void **state) {
    (void)state;
    struct scene scene;
    decide(&scene, &nvidia,
           "[a]\nuses = OpKill\npasses = cse\n[b]\nuses = Cos\npasses = none\n"
           "[c]\nstage = fragment\npasses = dce\n[d]\nuses = Cos\npasses = none\n"
           "[e]\nstage = vertex\nuses = OpKill\npasses = none\n[f]\nuses = Cos, OpKill\npasses = fold\n");
    assert_string_equal(scene.decision.passes, "size,cse,dce,fold");
    finish(&scene);
}

static void one_rule_is_found_among_ten_thousand(void **state) {
    (void)state;
    struct buffer text = {0};
    for (uint32_t i = 0; i < 10000; i++)
        buffer_printf(&text, "[%u]\nshader = %08x\npasses = none\n", i,
                      0x3fa94c1e + (i - 7000) * 2654435761U);
    struct scene scene;
    decide(&scene, &nvidia, text.text);
    assert_int_equal(scene.decision.name_count, 1);
    assert_string_equal(scene.decision.names[0], "7000");
    finish(&scene);
    buffer_free(&text);
}

static void variants_add_up_and_turn_the_pass_on(void **state) {
    (void)state;
    struct scene scene;
    decide(&scene, &nvidia,
           "[a]\nfreeze = push+0=1, push+4=2 | push+0=3\npasses = none\n"
           "[waits]\nspec = 0=1\nfreeze = push+0=4\n[b]\nfreeze = 0.1+8=0x10\n");
    assert_string_equal(scene.decision.passes, "size,none,freeze,freeze");
    assert_string_equal(scene.decision.freeze, "push+0=1, push+4=2 | push+0=3|0.1+8=0x10");
    assert_true(scene.decision.depends_on_use);
    finish(&scene);
}

/* The module has constants 0 to 4: a uint 64, a true, a float 0.5, a 16-bit -2 and a double 2. */
static bool spec_holds(const char *condition, const vkhone_spec_value *given) {
    enum {
        UINT = 1,
        BOOL,
        FLOAT,
        SHORT,
        DOUBLE,
        FIRST,
        BOUND = FIRST + 5
    };
    /* clang-format off */
#define SPEC_ID(id) spv_first_word(SpvOpDecorate, 4), FIRST + (id), SpvDecorationSpecId, (id)
    const uint32_t code[] = {SPV_MAGIC, SPV_VERSION_1_3, 0, BOUND, 0,
                             SPEC_ID(0), SPEC_ID(1), SPEC_ID(2), SPEC_ID(3), SPEC_ID(4),
                             spv_first_word(SpvOpTypeInt, 4), UINT, 32, 0,
                             spv_first_word(SpvOpTypeBool, 2), BOOL,
                             spv_first_word(SpvOpTypeFloat, 3), FLOAT, 32,
                             spv_first_word(SpvOpTypeInt, 4), SHORT, 16, 1,
                             spv_first_word(SpvOpTypeFloat, 3), DOUBLE, 64,
                             spv_first_word(SpvOpSpecConstant, 4), UINT, FIRST, 64,
                             spv_first_word(SpvOpSpecConstantTrue, 3), BOOL, FIRST + 1,
                             spv_first_word(SpvOpSpecConstant, 4), FLOAT, FIRST + 2, 0x3f000000,
                             spv_first_word(SpvOpSpecConstant, 4), SHORT, FIRST + 3, (uint32_t)-2,
                             spv_first_word(SpvOpSpecConstant, 5), DOUBLE, FIRST + 4, 0, 0x40000000};
    /* clang-format on */
    char *text = string_printf("[rule]\nspec = %s\npasses = none\n", condition);
    struct scene scene;
    decide(&scene, &nvidia, text);
    assert_int_equal(scene.decision.name_count, 0);
    rule_decision_free(&scene.decision);
    assert_true(device_rules_decide_for_use(scene.device, "size", hash, code, sizeof code,
                                            (struct rule_use){"main", {given, given->size != 0}},
                                            &scene.decision));
    bool fired = scene.decision.name_count == 1;
    assert_int_equal(scene.decision.depends_on_use, fired);
    finish(&scene);
    free(text);
    return fired;
}

static void spec_sees_given_values_and_defaults(void **state) {
    (void)state;
    static const struct {
        const char *holds, *fails;
        vkhone_spec_value given;
    } cases[] = {
        {"0=64, 1=true", "0=64, 1=false", {0}},
        {"0 = 0x40, 1=1", "9=0", {0}},
        {"0=7, 1=1", "0=64", {0, 4, 7}},
        {"0=-1", "0=-4294967297", {0, 4, UINT32_MAX}},
        {"0=0", "0=4294967296", {0, 4, 0}},
        {"1=1", "1=0", {1, 4, 2}},
        {"2=0.5", "2=0", {0}},
        {"2=0x3f000000", "0=64.0", {0}},
        {"2=-3", "2=3", {2, 4, 0xc0400000}},
        {"3=-2", "3=4294967294", {0}},
        {"3=65534", "3=2", {0}},
        {"4=2", "4=2.5", {0}},
        {"4=0x4000000000000000", "4=0x4000000000000001", {0}},
        {"9=5", "9=6", {9, 4, 5}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!spec_holds(cases[i].holds, &cases[i].given) || spec_holds(cases[i].fails, &cases[i].given))
            fail_msg("'%s' should hold, and '%s' fail", cases[i].holds, cases[i].fails);
}

static void a_glob_made_for_a_text_matches_it(void **state) {
    (void)state;
    static const char *const names[] = {
        "Game #2; [beta]", " \"quoted\" ", "Batman™\\x*", "two\nlines", "原神", "“Sky”\u3000II", "caf\xe9"};
    struct job job;
    job_init(&job, NULL);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *condition = job_printf(&job, "application = %s", glob_for_text(&job, names[i]));
        assert_true(holds_on(&(struct rule_facts){.application = names[i]}, condition));
        assert_false(holds_on(&nvidia, condition));
    }
    assert_string_equal(glob_for_text(&job, "原神 Ōkami™"), "原神 Ōkami™");
    job_finish(&job);
}

static void every_opcode_is_found_by_its_names(void **state) {
    (void)state;
    struct job job;
    job_init(&job, NULL);
    struct rule_set set = {0};
    uint32_t use = 0;
    for (uint32_t opcode = 0; opcode < SPV_OPCODE_LIMIT; opcode++)
        if (spv_opcode(opcode))
            assert_true(use_find(&job, &set, spv_opcode(opcode)->name, &use) && use == opcode);
    for (unsigned i = 0; i < spv_opcode_alias_count; i++)
        assert_true(use_find(&job, &set, spv_opcode_aliases[i].name, &use) &&
                    use == spv_opcode_aliases[i].opcode);
    job_finish(&job);
}

static void faults_past_the_limit_are_noted_and_their_rules_dropped(void **state) {
    (void)state;
    struct job job;
    job_init(&job, NULL);
    struct rule_set set = {.limits_faults = true, .fault_limit = 1};
    rule_set_parse(&job, &set, "test.rules",
                   job_printf(&job, "[a]\nuses = OpKil\npasses = none\n[b]\nuses = OpKil\npasses = none\n"
                                    "[c]\nstge = vertex\npasses = none\n[d]\npasses = inlin\n"
                                    "[good]\nuses = opkill\npasses = none\n"));
    assert_int_equal(set.faults.count, 1);
    assert_non_null(strstr(set.faults.items[0], "the nearest is 'OpKill'"));
    assert_true(set.has_unkept_faults);
    assert_int_equal(set.rules.count, 1);
    job_finish(&job);
}

static void a_glob_made_for_a_text_matches_no_other(void **state) {
    (void)state;
    static const char *const pairs[][2] = {{"原神", "鳴潮"}, {"Q*bert", "Q-bert"}, {"Who?", "Whom"},
                                           {"[x]", "x"},     {"No #1", "No 11"},   {" a", "ba"}};
    struct job job;
    job_init(&job, NULL);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *condition = job_printf(&job, "application = %s", glob_for_text(&job, pairs[i][0]));
        assert_true(holds_on(&(struct rule_facts){.application = pairs[i][0]}, condition));
        assert_false(holds_on(&(struct rule_facts){.application = pairs[i][1]}, condition));
    }
    job_finish(&job);
}

static void globs_ignore_the_locale(void **state) {
    (void)state;
    static const char *const locales[] = {"C.UTF-8", "C"};
    for (size_t i = 0; i < COUNT_OF(locales); i++) {
        (void)setlocale(LC_ALL, locales[i]);
        assert_true(holds_on(&(struct rule_facts){.application = "原神"}, "application = ??"));
        assert_false(holds_on(&(struct rule_facts){.application = "原神"}, "application = ???"));
        assert_true(holds_on(&(struct rule_facts){.application = "ŌKAMI"}, "application = ōkami"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_condition_holds_and_fails),
        cmocka_unit_test(a_use_tells_entry_points_apart),
        cmocka_unit_test(versions_are_decoded_by_driver),
        cmocka_unit_test(later_rules_apply_on_top),
        cmocka_unit_test(the_report_names_the_failing_condition),
        cmocka_unit_test(rules_with_like_conditions_fire_in_their_order),
        cmocka_unit_test(one_rule_is_found_among_ten_thousand),
        cmocka_unit_test(variants_add_up_and_turn_the_pass_on),
        cmocka_unit_test(spec_sees_given_values_and_defaults),
        cmocka_unit_test(a_glob_made_for_a_text_matches_it),
        cmocka_unit_test(every_opcode_is_found_by_its_names),
        cmocka_unit_test(faults_past_the_limit_are_noted_and_their_rules_dropped),
        cmocka_unit_test(a_glob_made_for_a_text_matches_no_other),
        cmocka_unit_test(globs_ignore_the_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
