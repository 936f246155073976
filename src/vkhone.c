/* The library's entry points: each request is one job, whose outcome is copied into a result. */
#include "vkhone.h"

#include "cleanup/cleanup.h"
#include "ir/read/read.h"
#include "opt/freeze/freeze.h"
#include "opt/optimize.h"
#include "substitute/substitute.h"
#include "validate.h"
#include "workaround/workaround.h"

#include <stdio.h>

/* A job may do this much work, where a unit is about one instruction visited. Real shaders need a twentieth.
 */
enum {
    BASE_FUEL = 4000000,
    FUEL_PER_WORD = 200,
    FUEL_PER_UNROLLED = 32,       /* for the N of unroll=N */
    SUBSTITUTION_FUEL = 50000000, /* a large function may go into many places of a small shader */
};

/* What a job is expected to allocate. */
enum {
    BASE_MEMORY = 640 << 10,
    MEMORY_PER_BYTE = 12,
};

/* One allocation: this, then the code, the reason and the warnings. */
struct vkhone_result {
    vkhone_allocator allocator;
    vkhone_status status;
    const char *reason;
    const char *warnings;
    uint32_t rewrites[PASS_COUNT], substitutions;
    size_t size;
    uint32_t code[];
};

struct vkhone_module {
    struct job job; /* owns `ir`, and says why if there is none */
    struct ir_module ir;
    int64_t fuel_spent;
    size_t size;
    uint32_t code[];
};

struct request {
    const void *code;
    size_t size;
    const vkhone_module *parsed; /* of the same code, or NULL */
    vkhone_options options;
    struct pass_set passes;
    struct substitutes *substitutes; /* or NULL */
    uint32_t rewrites[PASS_COUNT], substitutions;
    struct spv_module module;
};

static int64_t fuel_for(size_t size) {
    return BASE_FUEL + (int64_t)(size < SPV_MAX_BYTES ? size : SPV_MAX_BYTES) / 4 * FUEL_PER_WORD;
}

static bool validates(const struct request *request) {
    return request->options.flags & VKHONE_VALIDATE;
}

/* Checking is not paid for with the passes' fuel, so that it never changes the output. */
static void check_stage(struct job *job, const struct request *request, vkhone_status status,
                        const char *what) {
    if (!validates(request))
        return;
    struct spv_module module = request->module;
    int64_t fuel = job->fuel;
    job->fuel = fuel_for(module.word_count * sizeof(uint32_t));
    spv_limit_bound(job, &module);
    validate_module(job, &module, status, what);
    job->fuel = fuel;
}

/* These clean-ups go ahead of the optimizer, which then drops whatever only the stripped parts used. */
static void strip_early(struct job *job, struct request *request) {
    struct pass_set strips = request->passes;
    strips.enabled &= UINT64_C(1) << PASS_STRIP_DEBUG | UINT64_C(1) << PASS_STRIP_NONSEMANTIC;
    cleanups_run(job, &strips, request->rewrites, &request->module);
    request->passes.enabled &= ~strips.enabled;
    request->parsed = NULL;
}

static void run_optimizer(struct job *job, void *context) {
    struct request *request = context;
    if (pass_set_has(&request->passes, PASS_STRIP_DEBUG) ||
        pass_set_has(&request->passes, PASS_STRIP_NONSEMANTIC))
        strip_early(job, request);
    struct ir_builder builder = {0};
    struct ir_module ir;
    if (request->parsed) {
        job->fuel -= request->parsed->fuel_spent;
        ir_clone(job, &request->parsed->ir, &ir);
    } else {
        ir_read(job, &request->module, &builder, &ir);
    }
    request->module =
        optimize(&ir, &builder,
                 &(struct optimize_request){&request->passes, &request->options, request->rewrites, NULL});
    check_stage(job, request, VKHONE_INTERNAL_ERROR, "the optimizer's output");
}

static void run_cleanups(struct job *job, void *context) {
    struct request *request = context;
    job->fuel = fuel_for(request->module.word_count * sizeof(uint32_t));
    cleanups_run(job, &request->passes, request->rewrites, &request->module);
    check_stage(job, request, VKHONE_INTERNAL_ERROR, "the output");
}

static void expose_to_substitutes(struct job *job, void *context) {
    (void)job;
    struct request *request = context;
    if (substitutes_expose(request->substitutes, &request->module))
        request->parsed = NULL;
}

/* Works on a copy of the request, so that a failure leaves no shield in the module. */
static void run_shielded_optimizer(struct job *job, void *context) {
    struct request *request = context;
    struct request shielded = *request;
    if (substitutes_shield(request->substitutes, &shielded.module))
        shielded.parsed = NULL;
    run_optimizer(job, &shielded);
    job->fuel = fuel_for(shielded.module.word_count * sizeof(uint32_t));
    substitutes_unshield(request->substitutes, &shielded.module);
    *request = shielded;
}

static void run_substitutes(struct job *job, void *context) {
    struct request *request = context;
    job->fuel = SUBSTITUTION_FUEL + fuel_for(request->module.word_count * sizeof(uint32_t));
    request->substitutions = substitutes_apply(
        request->substitutes, pass_set_has(&request->passes, PASS_PRECISE_ALL), &request->module);
}

/* Runs a step that the request can do without. If vkhone declines it, the warning starts with `outcome`. */
static void attempt(struct job *job, void (*step)(struct job *job, void *context), struct request *request,
                    const char *outcome) {
    if (job_try(job, step, request))
        return;
    if (job->status == VKHONE_MALFORMED || job->status == VKHONE_NO_MEMORY ||
        job->status == VKHONE_BAD_OPTIONS || (job->status == VKHONE_INTERNAL_ERROR && validates(request)))
        job_fail(job, job->status, "%s", job->reason);
    job_warn(job, "%s: %s", outcome, job->reason);
}

/* A workaround that was asked for matters more than the other passes that could not be run. */
static void run_with_workarounds(struct job *job, struct request *request) {
    struct workaround_request workarounds = {&request->passes,
                                             request->options.missing_features,
                                             request->rewrites,
                                             {request->code, request->size}};
    if (workarounds_bind_optimizer(&request->passes))
        request->parsed = NULL;
    workarounds_before(job, &workarounds, &request->module);
    check_stage(job, request, VKHONE_INTERNAL_ERROR, "the first workarounds' output");
    if (request->substitutes)
        attempt(job, expose_to_substitutes, request, "substitute left the specialization constants");
    if (pass_set_optimizes(&request->passes))
        attempt(job, request->substitutes ? run_shielded_optimizer : run_optimizer, request,
                "only the workarounds were applied");
    workarounds_after(job, &workarounds, &request->module);
    if (request->substitutes)
        attempt(job, run_substitutes, request, "substitute was not applied");
    attempt(job, run_cleanups, request, "not every clean-up was applied");
}

/* So does a clean-up: a build relies on what it removes. */
static void run_with_cleanups(struct job *job, struct request *request) {
    if (pass_set_optimizes(&request->passes))
        attempt(job, run_optimizer, request, "only the clean-ups were applied");
    run_cleanups(job, request);
}

static void check_framing(struct job *job, const struct spv_module *module) {
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst);)
        continue;
}

static void run(struct job *job, void *context) {
    struct request *request = context;
    if (!pass_set_parse(&request->passes, request->options.passes, job->reason, sizeof job->reason))
        job_fail(job, VKHONE_BAD_OPTIONS, "%s", job->reason);
    if (request->options.spec_value_count && !request->options.spec_values)
        job_fail(job, VKHONE_BAD_OPTIONS, "spec_values is NULL");
    if (freeze_is_requested(&request->options) && !pass_set_prepare_freezing(&request->passes))
        job_warn(job, "nothing is frozen, because the pass list lacks 'freeze'");
    job->fuel = SUBSTITUTION_FUEL;
    if (request->options.substitute_count)
        request->substitutes = substitutes_read(job, &request->options);
    job->fuel =
        fuel_for(request->size) + (int64_t)request->passes.arguments[PASS_UNROLL].number * FUEL_PER_UNROLLED;

    request->module = spv_open(job, request->code, request->size);
    check_stage(job, request, VKHONE_MALFORMED, "the input");
    if (!request->passes.enabled && !request->substitutes) {
        check_framing(job, &request->module);
        request->module.words = request->code; /* the very bytes, in their own order */
        return;
    }
    job_reserve(job, BASE_MEMORY + request->size * MEMORY_PER_BYTE);
    spv_limit_bound(job, &request->module);
    if (pass_set_has_workarounds(&request->passes) || request->substitutes)
        run_with_workarounds(job, request);
    else if (pass_set_has_cleanups(&request->passes))
        run_with_cleanups(job, request);
    else
        run_optimizer(job, request);
}

static vkhone_result *make_result(const struct job *job, const struct request *request) {
    size_t size = job->status == VKHONE_OK ? request->module.word_count * sizeof(uint32_t) : 0;
    const char *warnings = job->warnings && job->status == VKHONE_OK ? job->warnings : "";
    size_t reason_size = strlen(job->reason) + 1;
    size_t warnings_size = strlen(warnings) + 1;
    vkhone_result *result =
        allocator_allocate(&job->allocator, sizeof *result + size + reason_size + warnings_size);
    if (!result)
        return NULL;
    char *text = (char *)result->code + size;
    *result = (vkhone_result){.allocator = job->allocator, .status = job->status, .size = size};
    result->reason = memcpy(text, job->reason, reason_size);
    result->warnings = memcpy(text + reason_size, warnings, warnings_size);
    if (size) {
        memcpy(result->code, request->module.words, size);
        memcpy(result->rewrites, request->rewrites, sizeof result->rewrites);
        result->substitutions = request->substitutions;
    }
    return result;
}

/* An older caller's options lack the newer fields, which then keep their defaults. */
static vkhone_result *serve(struct request *request, const vkhone_options *options) {
    if (options)
        memcpy(&request->options, options,
               options->struct_size < sizeof *options ? options->struct_size : sizeof *options);
    struct job job;
    job_init(&job, &request->options.allocator);
    if (options && options->struct_size <
                       offsetof(vkhone_options, entry_point_stage) + sizeof options->entry_point_stage) {
        job_init(&job, NULL);
        job.status = VKHONE_BAD_OPTIONS;
        strcpy(job.reason, "the options were not made with VKHONE_OPTIONS_INIT");
    } else {
        job_try(&job, run, request);
    }
    vkhone_result *result = make_result(&job, request);
    job_finish(&job);
    return result;
}

vkhone_result *vkhone_optimize(const void *code, size_t size, const vkhone_options *options) {
    return serve(&(struct request){.code = code, .size = code ? size : 0}, options);
}

vkhone_status vkhone_result_status(const vkhone_result *result) {
    return result ? result->status : VKHONE_NO_MEMORY;
}

const uint32_t *vkhone_result_code(const vkhone_result *result, size_t *size) {
    if (size)
        *size = result ? result->size : 0;
    return result && result->size ? result->code : NULL;
}

const char *vkhone_result_reason(const vkhone_result *result) {
    return result ? result->reason : "out of memory";
}

const char *vkhone_result_warnings(const vkhone_result *result) {
    return result ? result->warnings : "";
}

uint32_t vkhone_result_rewrites(const vkhone_result *result, const char *pass) {
    if (result && pass && strcmp(pass, "substitute") == 0)
        return result->substitutions;
    enum pass index = pass ? pass_named(pass, strlen(pass)) : PASS_COUNT;
    return result && index < PASS_COUNT ? result->rewrites[index] : 0;
}

void vkhone_result_destroy(vkhone_result *result) {
    if (!result)
        return;
    vkhone_allocator allocator = result->allocator;
    allocator_release(&allocator, result);
}

static void check_substitute(struct job *job, void *context) {
    job->fuel = SUBSTITUTION_FUEL;
    substitutes_check(substitutes_read(job, context));
}

vkhone_status vkhone_check_substitute(const vkhone_substitute *substitute, char *message, size_t capacity) {
    struct job job;
    job_init(&job, NULL);
    job_try(&job, check_substitute, &(vkhone_options){.substitutes = substitute, .substitute_count = 1});
    vkhone_status status = job.status;
    (void)snprintf(message, capacity, "%s", job.reason);
    job_finish(&job);
    return status;
}

static void parse(struct job *job, void *context) {
    vkhone_module *module = context;
    struct ir_builder builder = {0};
    job->fuel = fuel_for(module->size);
    struct spv_module input = spv_open(job, module->code, module->size);
    spv_limit_bound(job, &input);
    int64_t fuel = job->fuel;
    ir_read(job, &input, &builder, &module->ir);
    module->fuel_spent = fuel - job->fuel;
}

vkhone_module *vkhone_module_create(const void *code, size_t size, const vkhone_allocator *allocator) {
    size = code ? size : 0;
    size_t copied = size <= SPV_MAX_BYTES ? size : 0; /* a larger one is refused by its size alone */
    vkhone_module *module = allocator_allocate(allocator, sizeof *module + copied);
    if (!module)
        return NULL;
    module->size = size;
    if (copied)
        memcpy(module->code, code, copied);
    job_init(&module->job, allocator);
    /* If it cannot be parsed, each request reads the code again, and so finds the same fault or a way round
     * it. */
    if (!job_try(&module->job, parse, module))
        job_finish(&module->job);
    return module;
}

vkhone_result *vkhone_module_optimize(const vkhone_module *module, const vkhone_options *options) {
    if (!module)
        return NULL;
    const vkhone_module *parsed = module->job.status == VKHONE_OK ? module : NULL;
    return serve(&(struct request){.code = module->code, .size = module->size, .parsed = parsed}, options);
}

void vkhone_module_destroy(vkhone_module *module) {
    if (!module)
        return;
    vkhone_allocator allocator = module->job.allocator;
    job_finish(&module->job);
    allocator_release(&allocator, module);
}
