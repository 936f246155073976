#include "vkhone.h"

#include "base/job.h"
#include "passes.h"
#include "workaround/workaround.h"

#include <stdlib.h>
#include <string.h>

struct vkhone_result {
    struct job job;
    struct spv_module module;
    const void *code;
    size_t size;
    const vkhone_options *options;
    uint32_t rewrites[PASS_COUNT];
};
struct vkhone_module {
    size_t size;
    char code[];
};

static void copy(struct job *job, void *context) {
    vkhone_result *r = context;
    r->module = spv_open(job, job_copy(job, r->code, r->size, 1), r->size);
    for (struct spv_inst inst = {0}; spv_next(job, &r->module, &inst);)
        continue;
    struct pass_set passes;
    char fault[JOB_REASON_SIZE];
    if (!pass_set_parse(&passes, r->options ? r->options->passes : NULL, fault, sizeof fault))
        job_fail(job, VKHONE_BAD_OPTIONS, "%s", fault);
    struct workaround_request request = {&passes, r->options ? r->options->missing_features : 0, r->rewrites};
    workarounds_before(job, &request, &r->module);
    workarounds_after(job, &request, &r->module);
    r->size = r->module.word_count * sizeof(uint32_t);
}
vkhone_result *vkhone_optimize(const void *code, size_t size, const vkhone_options *options) {
    vkhone_result *r = calloc(1, sizeof *r);
    if (!r)
        return NULL;
    job_init(&r->job, NULL);
    r->options = options;
    r->code = code;
    r->size = size;
    job_try(&r->job, copy, r);
    return r;
}
vkhone_status vkhone_result_status(const vkhone_result *r) {
    return r ? r->job.status : VKHONE_NO_MEMORY;
}
const uint32_t *vkhone_result_code(const vkhone_result *r, size_t *size) {
    *size = vkhone_result_status(r) ? 0 : r->size;
    return *size ? r->module.words : NULL;
}
const char *vkhone_result_reason(const vkhone_result *r) {
    return r ? r->job.reason : "out of memory";
}
const char *vkhone_result_warnings(const vkhone_result *r) {
    return r && r->job.warnings ? r->job.warnings : "";
}
uint32_t vkhone_result_rewrites(const vkhone_result *r, const char *pass) {
    enum pass named = pass_named(pass, strlen(pass));
    return r && named < PASS_COUNT ? r->rewrites[named] : 0;
}
void vkhone_result_destroy(vkhone_result *r) {
    if (r)
        job_finish(&r->job);
    free(r);
}
vkhone_module *vkhone_module_create(const void *code, size_t size, const vkhone_allocator *allocator) {
    (void)allocator;
    vkhone_module *m = malloc(sizeof *m + size);
    if (m)
        memcpy(m->code, code, m->size = size);
    return m;
}
vkhone_result *vkhone_module_optimize(const vkhone_module *m, const vkhone_options *options) {
    return m ? vkhone_optimize(m->code, m->size, options) : NULL;
}
void vkhone_module_destroy(vkhone_module *m) {
    free(m);
}
