/* Runs the chosen workarounds in turn, each on a fresh view of the module. */
#include "workaround/workaround.h"

#include "workaround/rewrite.h"

#include <stdarg.h>
#include <stdio.h>

enum phase {
    BEFORE = 1 << 0,
    AFTER = 1 << 1,
};

/* Each workaround has its own fuel, so that it runs even when the optimizer has used up the job's. */
enum {
    BASE_FUEL = 2 << 20,
    FUEL_PER_WORD = 256,
};

static const struct {
    void (*apply)(struct workaround *workaround);
    unsigned phases;
} workarounds[PASS_COUNT] = {
#define WORKAROUND(identifier, function, when) [PASS_##identifier] = {workaround_##function, when},
#include "workaround/workarounds.def"
#undef WORKAROUND
};

struct attempt {
    struct workaround workaround;
    struct spv_module module;
};

void workaround_warn(const struct workaround *workaround, const char *format, ...) {
    char text[JOB_REASON_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    job_warn(workaround->edit->job, "%s: %s", vkhone_pass(workaround->pass)->name, text);
}

bool workaround_skips_vector(const struct workaround *workaround, uint32_t value) {
    if (edit_type_of(workaround->edit, value)->opcode != SpvOpTypeVectorIdEXT)
        return false;
    workaround_warn(workaround, "vectors whose length is an id were left as they are");
    return true;
}

static void apply(struct job *job, void *context) {
    struct attempt *attempt = context;
    struct workaround *workaround = &attempt->workaround;
    workaround->edit = edit_open(job, &attempt->module);
    workarounds[workaround->pass].apply(workaround);
    if (workaround->rewrites)
        attempt->module = edit_write(workaround->edit);
}

static bool runs_in(const struct pass_set *passes, enum pass pass, enum phase phase) {
    return pass_set_has(passes, pass) && workarounds[pass].phases & phase;
}

static void run_phase(struct job *job, const struct workaround_request *request, struct spv_module *module,
                      enum phase phase) {
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!runs_in(request->passes, pass, phase))
            continue;
        struct attempt attempt = {{.pass = pass,
                                   .argument = request->passes->arguments[pass],
                                   .input = request->input,
                                   .missing_features = request->missing_features},
                                  *module};
        int64_t fuel = job->fuel;
        job->fuel = BASE_FUEL + (int64_t)FUEL_PER_WORD * module->word_count;
        bool applied = job_try(job, apply, &attempt);
        job->fuel = fuel;
        if (attempt.workaround.edit)
            edit_close(attempt.workaround.edit);

        if (applied) {
            *module = attempt.module;
            request->rewrites[pass] += attempt.workaround.rewrites;
        } else if (job->status == VKHONE_NO_MEMORY || job->status == VKHONE_MALFORMED) {
            job_fail(job, job->status, "%s", job->reason);
        } else {
            job_warn(job, "%s was not applied: %s", vkhone_pass(pass)->name, job->reason);
        }
    }
}

bool workarounds_bind_optimizer(const struct pass_set *passes) {
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        if (runs_in(passes, pass, BEFORE))
            return true;
    return false;
}

void workarounds_before(struct job *job, const struct workaround_request *request,
                        struct spv_module *module) {
    run_phase(job, request, module, BEFORE);
}

void workarounds_after(struct job *job, const struct workaround_request *request, struct spv_module *module) {
    run_phase(job, request, module, AFTER);
}
