/* Any bytes as a rule file: whatever rules it yields decide on a valid pass list. */
#include "support/fuzz.h"

#include "host/job_text.h"
#include "host/text.h"
#include "rules/rule.h"
#include "rules/rules.h"

struct input {
    const uint8_t *data;
    size_t size;
    struct rule_set *set;
};

static void parse(struct job *job, void *context) {
    const struct input *input = context;
    rule_set_parse(job, input->set, "fuzz.rules",
                   job_adopt_string(job, text_decode(input->data, input->size)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct rules rules = {0};
    job_init(&rules.job, NULL);
    FUZZ_REQUIRE(job_try(&rules.job, parse, &(struct input){data, size, &rules.set}));

    const struct rule_facts facts = {4,     535U << 22, 0x10de,         0x2684, "535.0", "RTX",
                                     "Sky", "Unreal",   "C:\\game.exe", 1,      5U << 22};
    struct device_rules *device = device_rules_create(&rules, &facts);
    struct rule_decision decision;
    FUZZ_REQUIRE(device_rules_decide(device, "default", (struct hash){UINT64_C(0x3fa94c1e) << 32, 0}, data,
                                     size, &decision));
    FUZZ_REQUIRE(decision.name_count <= rules.set.rules.count);
    FUZZ_REQUIRE(vkhone_check_passes(decision.passes, NULL, 0) == VKHONE_OK);

    rule_decision_free(&decision);
    const vkhone_spec_value values[] = {{0, 4, 64}, {1, 1, 1}, {2, 8, UINT64_MAX}};
    FUZZ_REQUIRE(device_rules_decide_for_use(device, "default", (struct hash){0}, data, size,
                                             (struct rule_use){"main", {values, COUNT_OF(values)}},
                                             &decision));
    FUZZ_REQUIRE(vkhone_check_passes(decision.passes, NULL, 0) == VKHONE_OK);

    struct buffer report = device_rules_report(device, RULES_AT_END);
    buffer_free(&report);
    rule_decision_free(&decision);
    device_rules_free(device);
    job_finish(&rules.job);
    return 0;
}
