#include "vkhone.h"

#include "base/job.h"
#include "passes.h"
#include "spv/module.h"

#include <stdlib.h>
#include <string.h>

struct vkhone_result {
    struct job job;
    struct spv_module module;
    const void *code;
    size_t size;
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
}
vkhone_result *vkhone_optimize(const void *code, size_t size, const vkhone_options *options) {
    (void)options;
    vkhone_result *r = calloc(1, sizeof *r);
    if (!r)
        return NULL;
    job_init(&r->job, NULL);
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
    (void)r, (void)pass;
    return 0;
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
