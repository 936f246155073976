/* Runs the chosen clean-ups in turn, each on a fresh view of the module. */
#include "cleanup/cleanup.h"

static const struct cleanup {
    enum pass pass;
    uint32_t (*apply)(struct edit *edit);
} cleanups[] = {
#define CLEANUP(identifier, function) {PASS_##identifier, cleanup_##function},
#include "cleanup/cleanups.def"
#undef CLEANUP
};

void cleanups_run(struct job *job, const struct pass_set *passes, uint32_t *rewrites,
                  struct spv_module *module) {
    for (const struct cleanup *cleanup = cleanups; cleanup < cleanups + COUNT_OF(cleanups); cleanup++) {
        if (!pass_set_has(passes, cleanup->pass))
            continue;
        struct edit *edit = edit_open(job, module);
        uint32_t count = cleanup->apply(edit);
        if (count)
            *module = edit_write(edit);
        rewrites[cleanup->pass] += count;
        edit_close(edit);
    }
}

void cleanup_remove(struct edit *edit, struct edit_node *node) {
    for (struct edit_node *note = edit->ids.items[node->result].annotations; note;
         note = note->next_annotation)
        if (note->opcode != SpvOpNop)
            edit_remove(edit, note);
    edit_remove(edit, node);
}

void cleanup_require_known_operands(const struct edit *edit) {
    for (const struct edit_node *node = edit_first(edit, EDIT_IMPORTS); node; node = node->next) {
        const char *name = edit_string(edit, node, SPV_OPERAND);
        if (!spv_instruction_set(name) && strstr(name, "NonSemantic.") != name)
            job_fail(edit->job, VKHONE_UNSUPPORTED, "instruction set %s is not supported", name);
    }
}
