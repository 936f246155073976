/*
 * Clean-ups edit a module's words after everything else has run, or to strip it, before. They need no help
 * from the optimizer, so each works alone, leaves the rest of the module as it was, and works on modules that
 * the optimizer declines.
 */
#pragma once

#include "edit/edit.h"
#include "passes/passes.h"

/* Runs those in the set, and adds to the PASS_COUNT counters. If one fails, so does the job. */
void cleanups_run(struct job *job, const struct pass_set *passes, uint32_t *rewrites,
                  struct spv_module *module);

/* Each returns the number of its rewrites. With none, the module keeps its words. */
#define CLEANUP(identifier, function) uint32_t cleanup_##function(struct edit *edit);
#include "cleanup/cleanups.def"
#undef CLEANUP

/* Removes an instruction with the names and decorations of its result. */
void cleanup_remove(struct edit *edit, struct edit_node *node);

/* Fails the job if an extended instruction may hold literals, which edit_id_positions would take for ids. */
void cleanup_require_known_operands(const struct edit *edit);
