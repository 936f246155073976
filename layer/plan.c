#include "plan.h"

#include "device.h"
#include "passes.h"
#include "spv/module.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void plan_decide(struct plan *plan, const struct device *device, const void *code, size_t size,
                 struct hash hash) {
    (void)code, (void)size, (void)hash;
    const char *passes = device->instance->settings.values[SETTING_PASSES];
    *plan = (struct plan){.passes = passes ? strdup(passes) : NULL};
}

void plan_free(struct plan *plan) {
    free(plan->passes);
    free(plan->rules);
    free(plan->replacement.bytes);
    buffer_free(&plan->warnings);
}

uint64_t plan_possible_passes(const struct device *device) {
    struct pass_set set;
    return pass_set_parse(&set, device->instance->settings.values[SETTING_PASSES], NULL, 0) ? set.enabled : 0;
}
