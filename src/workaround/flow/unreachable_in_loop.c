/*
 * Turns each OpUnreachable inside a loop into a branch to the innermost loop's merge block:
 *
 *     loop { if (a) break; else continue;  unreachable; }    =>    loop { ...  break; }
 *
 * No execution gets there, so the new edge changes nothing but what the driver's compiler sees.
 */
#include "edit/flow.h"
#include "workaround/rewrite.h"

void workaround_unreachable_in_loop(struct workaround *workaround) {
    for (struct flow flow = {.edit = workaround->edit}; flow_next_function(&flow); flow_repair(&flow)) {
        for (uint32_t i = 0; i < flow.blocks.count; i++) {
            struct flow_block *block = &flow.blocks.items[i];
            if (block->terminator->opcode != SpvOpUnreachable || !block->loop)
                continue;
            if (block->continuing) {
                workaround_warn(workaround,
                                "an OpUnreachable stays, since a continue construct may not break");
                continue;
            }
            flow_jump(&flow, block, block->loop->merge);
            workaround->rewrites++;
        }
    }
}
