/*
 * Gives each line its role and its owner, and puts the blocks of each function in an order that depends
 * only on control flow. What is left of the module's own order is then what matters.
 */
#include "diff/listing.h"

struct block {
    uint32_t first, end; /* in the function's body */
    uint32_t first_successor, successor_end;
    bool reached;
};

/* The vectors are reused from function to function. */
struct block_sorter {
    struct job *job;
    VECTOR(struct block) blocks;
    u32_vector successors, stack, postorder;
    line_vector sorted;
};

static bool is_merge(const struct line *line) {
    return line->inst.opcode == SpvOpSelectionMerge || line->inst.opcode == SpvOpLoopMerge;
}

/* Until the blocks are sorted, a label's position is the index of its block. */
static void find_blocks(struct block_sorter *sorter, const struct line *function) {
    sorter->blocks.count = 0;
    for (uint32_t i = 0; i + 1 < function->body.count; i++) {
        struct line *line = function->body.items[i];
        if (line->inst.opcode == SpvOpLabel) {
            line->position = sorter->blocks.count;
            VECTOR_PUSH(sorter->job, sorter->blocks, (struct block){.first = i});
        }
        if (sorter->blocks.count)
            VECTOR_LAST(sorter->blocks).end = i + 1;
    }
}

/* What is visited first ends up last: a merge block, then a continue target, then the targets backwards. */
static void find_successors(struct block_sorter *sorter, const struct line *function, struct block *block) {
    block->first_successor = sorter->successors.count;
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct line *line = function->body.items[i];
        for (uint32_t k = 0; k < line->uses.count && line->inst.opcode != SpvOpPhi; k++) {
            const struct line *target = line->uses.items[is_merge(line) ? k : line->uses.count - 1 - k];
            if (target->inst.opcode == SpvOpLabel && target->owner == function)
                VECTOR_PUSH(sorter->job, sorter->successors, target->position);
        }
    }
    block->successor_end = sorter->successors.count;
}

static void reach(struct block_sorter *sorter, const struct line *function, uint32_t index) {
    struct block *block = &sorter->blocks.items[index];
    if (block->reached)
        return;
    block->reached = true;
    find_successors(sorter, function, block);
    VECTOR_PUSH(sorter->job, sorter->stack, index);
}

static void append_block(struct block_sorter *sorter, const struct line *function,
                         const struct block *block) {
    VECTOR_APPEND(sorter->job, sorter->sorted, function->body.items + block->first,
                  block->end - block->first);
}

/* Reverse postorder, and then the blocks that nothing leads to. */
static void sort_blocks(struct block_sorter *sorter, struct line *function) {
    find_blocks(sorter, function);
    if (sorter->blocks.count == 0)
        return;
    sorter->successors.count = sorter->sorted.count = 0;
    reach(sorter, function, 0);
    while (sorter->stack.count) {
        struct block *block = &sorter->blocks.items[VECTOR_LAST(sorter->stack)];
        if (block->first_successor < block->successor_end)
            reach(sorter, function, sorter->successors.items[block->first_successor++]);
        else
            VECTOR_PUSH(sorter->job, sorter->postorder, VECTOR_POP(sorter->stack));
    }
    while (sorter->postorder.count)
        append_block(sorter, function, &sorter->blocks.items[VECTOR_POP(sorter->postorder)]);
    for (uint32_t i = 0; i < sorter->blocks.count; i++)
        if (!sorter->blocks.items[i].reached)
            append_block(sorter, function, &sorter->blocks.items[i]);
    memcpy(function->body.items + sorter->blocks.items[0].first, sorter->sorted.items,
           sorter->sorted.count * sizeof *sorter->sorted.items);
}

/* Takes the lines after `index` up to OpFunctionEnd, and returns the index of that. */
static uint32_t take_body(struct job *job, const struct listing *listing, uint32_t index) {
    struct line *function = listing->lines.items[index];
    uint32_t label_count = 0;
    while (++index < listing->lines.count && listing->lines.items[index]->inst.opcode != SpvOpFunction) {
        struct line *line = listing->lines.items[index];
        label_count += line->inst.opcode == SpvOpLabel;
        line->role = label_count == 1 && is_variable(line) ? ROLE_LOCAL : ROLE_CODE;
        line->owner = function;
        VECTOR_PUSH(job, function->body, line);
        if (line->inst.opcode == SpvOpFunctionEnd)
            return index;
    }
    spv_malformed(job, function->inst.offset, "the function has no OpFunctionEnd");
}

/* The line that one without a result speaks of, or NULL if it speaks of the module. */
static struct line *subject_of(const struct line *line, struct line *next_definition) {
    if (line->inst.opcode == SpvOpLine || line->inst.opcode == SpvOpNoLine)
        return next_definition;
    return line->uses.count && line->inst.opcode != SpvOpSource ? line->uses.items[0] : NULL;
}

static void find_attachments(struct listing *listing) {
    struct line *next_definition = NULL;
    for (uint32_t i = listing->lines.count; i-- > 0;) {
        struct line *line = listing->lines.items[i];
        if (line->inst.result) {
            next_definition = is_instruction(line) ? line : NULL;
        } else if (!line->owner) {
            line->owner = subject_of(line, next_definition);
            line->role = line->owner ? ROLE_ATTACHMENT : ROLE_PREAMBLE;
        }
    }
}

static void find_definitions(struct job *job, struct listing *listing) {
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        struct line *line = listing->lines.items[i];
        if (line->inst.opcode == SpvOpFunction) {
            line->role = ROLE_FUNCTION;
            VECTOR_PUSH(job, listing->functions, line);
            i = take_body(job, listing, i);
        } else if (line->inst.result) {
            line->role = ROLE_DECLARATION;
            VECTOR_PUSH(job, listing->declarations, line);
        }
    }
}

void listing_outline(struct job *job, struct listing *listing) {
    find_definitions(job, listing);
    find_attachments(listing);
    const struct line *previous = NULL;
    FOR_EACH_LINE (line, listing->lines) {
        if (line_is_opaque(line))
            job_fail(job, VKHONE_UNSUPPORTED, "word %u: unknown instruction set \"%s\"", line->inst.offset,
                     line_instruction_set(line));
        /* A continuation means something else after another line. */
        if (previous && !line->inst.result && strstr(line->inst.info->name, "Continued"))
            line->literals = mix(line->literals, previous->literals);
        if (line->role == ROLE_ATTACHMENT)
            VECTOR_PUSH(job, line->owner->attachments, line);
        if (line->role == ROLE_PREAMBLE)
            VECTOR_PUSH(job, listing->preamble, line);
        previous = line;
    }

    struct block_sorter sorter = {.job = job};
    FOR_EACH_LINE (function, listing->functions) {
        sort_blocks(&sorter, function);
        uint32_t position = 0;
        FOR_EACH_LINE (line, function->body)
            line->position = line->role == ROLE_CODE ? ++position : 0;
    }
}
