#include "opt/walk/inspect.h"

#include "ir/print.h"
#include "ir/validate.h"

struct check {
    void (*validate)(const struct ir_module *module, const struct ir_body *body);
    const struct ir_module *module;
    const struct ir_body *body;
};

static uint32_t function_id(const struct optimizer *opt) {
    return ir_global(opt->module, opt->function->value)->origin;
}

static void print(const struct optimizer *opt, const struct ir_body *body, const char *step) {
    ir_text text = {0};
    ir_print_format(opt->job, &text, "Function@%u after %s\n", function_id(opt), step);
    ir_print(opt->module, body, &text);
    opt->options->print_ir(opt->options->print_ir_user, text.items);
    VECTOR_RELEASE(opt->job, text);
}

static void run_check(struct job *job, void *context) {
    const struct check *check = context;
    (void)job;
    check->validate(check->module, check->body);
}

/* Checking gives back the fuel that it takes, so that it never changes the output. */
static void validate(const struct optimizer *opt, struct check check, const char *step,
                     vkhone_status status) {
    struct job *job = opt->job;
    int64_t fuel = job->fuel;
    job->fuel = INT64_MAX;
    bool is_valid = job_try(job, run_check, &check);
    job->fuel = fuel;
    if (is_valid)
        return;
    char fault[JOB_REASON_SIZE];
    memcpy(fault, job->reason, sizeof fault);
    if (job->status == VKHONE_NO_MEMORY)
        job_fail(job, job->status, "%s", fault);
    job_fail(job, status, "the IR of function %u is not valid after %s: %s", function_id(opt), step, fault);
}

static void inspect_as(const struct optimizer *opt, const struct ir_body *body, const char *step,
                       vkhone_status for_types) {
    if (opt->options->print_ir)
        print(opt, body, step);
    if (opt->options->flags & VKHONE_VALIDATE) {
        validate(opt, (struct check){ir_validate_flow, opt->module, body}, step, VKHONE_INTERNAL_ERROR);
        validate(opt, (struct check){ir_validate_types, opt->module, body}, step, for_types);
    }
}

void inspect(struct optimizer *opt, const struct ir_body *body, const char *step) {
    inspect_as(opt, body, step, VKHONE_INTERNAL_ERROR);
}

void inspect_input(struct optimizer *opt, const struct ir_body *body) {
    inspect_as(opt, body, "reading", VKHONE_MALFORMED);
}
