#include "rewrite/plan/plan.h"

#include "passes/passes.h"
#include "rules/modules/module_file.h"

#include <stdlib.h>

static void take_replacement(struct plan *plan, const char *path, const void *code, size_t size) {
    struct file_contents file;
    const char *fault = module_file_read(path, &file);
    if (fault) {
        buffer_printf(&plan->warnings, "cannot read the replacement %s: %s\n", path, fault);
        return;
    }
    char difference[JOB_REASON_SIZE];
    replacement_take_name(code, size, &file);
    if (replacement_fits(code, size, file.bytes, file.size, difference, sizeof difference)) {
        plan->replacement = file;
    } else {
        buffer_printf(&plan->warnings, "the replacement %s is refused: %s\n", path, difference);
        free(file.bytes);
    }
}

/* A file in `replace_dir` is somebody's experiment of the moment, so it beats a rule's. */
static void find_replacement(struct plan *plan, struct replacements *replacements, const void *code,
                             size_t size, struct hash hash) {
    char *in_folder = replacements_find(replacements, hash, &plan->warnings);
    const char *path = in_folder ? in_folder : plan->decision.replacement;
    if (path)
        take_replacement(plan, path, code, size);
    free(in_folder);
}

/* The author of a replacement means the driver to get those very instructions, but for workarounds. */
static void drop_optimizations(struct plan *plan) {
    struct buffer list = {0};
    buffer_printf(&list, "%s", plan->passes);
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!(vkhone_pass(pass)->flags & VKHONE_PASS_WORKAROUND))
            buffer_printf(&list, ",-%s", vkhone_pass(pass)->name);
    }
    free(plan->decision.passes);
    plan->passes = plan->decision.passes = buffer_take(&list);
}

static void follow_decision(struct plan *plan, const struct configuration *configuration, const void *code,
                            size_t size, struct hash hash) {
    plan->passes = plan->decision.passes ? plan->decision.passes : configuration->passes;
    find_replacement(plan, configuration->replacements, code, size, hash);
    if (plan->replacement.bytes)
        drop_optimizations(plan);
}

void plan_decide(struct plan *plan, const struct configuration *configuration, const void *code, size_t size,
                 struct hash hash) {
    *plan = (struct plan){0};
    const char *passes = configuration->passes;
    if (passes && device_rules_decide(configuration->rewriter->device->rules, passes, hash, code, size,
                                      &plan->decision))
        follow_decision(plan, configuration, code, size, hash);
}

bool plan_decide_for_use(struct plan *plan, const struct configuration *configuration, const void *code,
                         size_t size, struct hash hash, struct rule_use use) {
    *plan = (struct plan){0};
    if (!device_rules_decide_for_use(configuration->rewriter->device->rules, configuration->passes, hash,
                                     code, size, use, &plan->decision) ||
        !plan->decision.depends_on_use) {
        plan_free(plan);
        return false;
    }
    follow_decision(plan, configuration, code, size, hash);
    return true;
}

void plan_free(struct plan *plan) {
    rule_decision_free(&plan->decision);
    free(plan->replacement.bytes);
    free(plan->values);
    buffer_free(&plan->warnings);
}
