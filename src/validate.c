#include "validate.h"

#include "cleanup/cleanup.h"
#include "ir/read/read.h"
#include "opt/optimize.h"

static void check_ids(struct job *job, const struct spv_module *module) {
    struct edit *edit = edit_open(job, module);
    u32_vector positions = {0};
    cleanup_require_known_operands(edit);
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++) {
        for (const struct edit_node *node = edit_first(edit, section); node; node = node->next) {
            if (node->type)
                edit_definition(edit, node->type);
            edit_id_positions(edit, node, &positions);
            for (uint32_t i = 0; i < positions.count; i++)
                edit_operand(edit, node, positions.items[i]);
        }
    }
    edit_close(edit);
}

/* The reader checks the structure, and the writer the phis and dominance. */
static void check_flow(struct job *job, const struct spv_module *module) {
    struct ir_builder builder = {0};
    struct ir_module ir;
    uint32_t rewrites[PASS_COUNT] = {0};
    ir_read(job, module, &builder, &ir);
    optimize(&ir, &builder,
             &(struct optimize_request){.passes = &(struct pass_set){0},
                                        .options = &(vkhone_options)VKHONE_OPTIONS_INIT,
                                        .rewrites = rewrites});
}

static void check(struct job *job, void *context) {
    check_ids(job, context);
    check_flow(job, context);
}

void validate_module(struct job *job, const struct spv_module *module, vkhone_status status,
                     const char *what) {
    struct spv_module checked = *module;
    if (job_try(job, check, &checked))
        return;
    char fault[JOB_REASON_SIZE];
    memcpy(fault, job->reason, sizeof fault);
    if (job->status == VKHONE_UNSUPPORTED || job->status == VKHONE_OVER_LIMIT)
        job_warn(job, "%s could not be checked in full: %s", what, fault);
    else if (job->status == VKHONE_NO_MEMORY)
        job_fail(job, job->status, "%s", fault);
    else
        job_fail(job, status, "%s is not valid: %s", what, fault);
}
