#include "workaround/workaround.h"

bool workarounds_bind_optimizer(const struct pass_set *passes) {
    return pass_set_has_workarounds(passes);
}

void workarounds_before(struct job *job, const struct workaround_request *request,
                        struct spv_module *module) {
    (void)job, (void)request, (void)module;
}

void workarounds_after(struct job *job, const struct workaround_request *request, struct spv_module *module) {
    (void)module;
    if (pass_set_has_workarounds(request->passes))
        job_warn(job, "workarounds were not applied: this build has none");
}
