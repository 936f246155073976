/*
 * Adds the barriers that a shader lacks because it expects a workgroup to run in lockstep:
 *
 *     if (i < n) sums[i] += sums[i + n];    =>    if (i < n) { sums[i] += sums[i + n]; memory barrier; }
 *     x = sums[0];                                barrier();  x = sums[0];
 *     sums[i] = y;                                barrier();  sums[i] = y;  barrier();
 *
 * A write is followed by a barrier, and has one before it if others may still be reading. A control barrier
 * that only some invocations reach hangs the GPU. So divergent flow gets memory barriers alone, and the
 * control barriers stand where it begins and ends.
 */
#include "edit/divergence.h"
#include "spv/effects.h"
#include "workaround/rewrite.h"

enum access {
    READS = 1 << 0,
    WRITES = 1 << 1,
};

struct barriers {
    struct workaround *workaround;
    struct edit *edit;
    struct divergence divergence;
    struct flow flow;
    /*
     * Of a function, its accesses and its callees'. Of a block, those that no control barrier separates from
     * its start.
     */
    uint8_t *accesses;
    bool changed;
    bool emits; /* until then, the walks only find what reaches each block */
    flow_block_vector targets;
    u32_vector positions;
};

static void note(struct barriers *barriers, const struct edit_node *node, unsigned accesses) {
    barriers->changed |= (accesses & ~barriers->accesses[node->result]) != 0;
    barriers->accesses[node->result] |= accesses;
}

static unsigned accesses_of(struct barriers *barriers, const struct edit_node *node) {
    const struct edit *edit = barriers->edit;
    if (node->opcode == SpvOpFunctionCall)
        return barriers->accesses[edit_operand(edit, node, SPV_CALL_FUNCTION)->result];
    uint16_t effects = edit_effects(edit, node);
    if (!(effects & SPV_OPAQUE) || node->opcode == SpvOpPhi || edit_is_nonsemantic(edit, node))
        return 0;
    bool writes = effects & (SPV_WRITES_SHARED | SPV_WRITES_ANY) && node->opcode != SpvOpAtomicLoad;
    edit_id_positions(edit, node, &barriers->positions);
    for (uint32_t i = 0; i < barriers->positions.count; i++)
        if (edit_pointer_class(edit, node->operands[barriers->positions.items[i]]) ==
            SpvStorageClassWorkgroup)
            return writes ? WRITES : READS;
    return 0;
}

/* Returns whether any function writes. */
static bool summarize_functions(struct barriers *barriers) {
    unsigned all = 0;
    do {
        barriers->changed = false;
        const struct edit_node *function = edit_first(barriers->edit, EDIT_CODE);
        for (const struct edit_node *node = function; node; node = node->next) {
            job_spend(barriers->edit->job, 1);
            if (node->opcode == SpvOpFunction)
                function = node;
            else
                note(barriers, function, accesses_of(barriers, node));
            all |= barriers->accesses[function->result];
        }
    } while (barriers->changed);
    return all & WRITES;
}

static bool is_full_barrier(const struct edit *edit, const struct edit_node *node) {
    uint64_t execution;
    uint64_t memory;
    uint64_t semantics;
    return node->opcode == SpvOpControlBarrier &&
           edit_integer_constant(edit, edit_word(edit, node, SPV_BARRIER_EXECUTION), &execution) &&
           edit_integer_constant(edit, edit_word(edit, node, SPV_BARRIER_MEMORY), &memory) &&
           edit_integer_constant(edit, edit_word(edit, node, SPV_BARRIER_SEMANTICS), &semantics) &&
           execution == SpvScopeWorkgroup && memory != SpvScopeSubgroup && memory != SpvScopeInvocation &&
           semantics & SpvMemorySemanticsWorkgroupMemoryMask;
}

static void add_barrier(struct barriers *barriers, const struct edit_node *before, uint32_t opcode) {
    struct edit *edit = barriers->edit;
    if (!barriers->emits)
        return;
    uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (edit_has_capability(edit, SpvCapabilityVulkanMemoryModel))
        semantics |= SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask;
    uint32_t scope = edit_uint(edit, SpvScopeWorkgroup);
    edit_place_before(edit, before);
    if (opcode == SpvOpControlBarrier)
        EDIT_EMIT(edit, SpvOpControlBarrier, scope, scope, edit_uint(edit, semantics));
    else
        EDIT_EMIT(edit, SpvOpMemoryBarrier, scope, edit_uint(edit, semantics));
    barriers->workaround->rewrites++;
}

/* These two return the accesses that no control barrier separates from the block's end. */
static unsigned walk_divergent(struct barriers *barriers, const struct flow_block *block, unsigned open) {
    for (const struct edit_node *node = block->label->next, *next; node != block->ending; node = next) {
        next = node->next;
        unsigned accesses = accesses_of(barriers, node);
        if (barriers->emits && accesses & READS && open & WRITES)
            workaround_warn(
                barriers->workaround,
                "where control flow may diverge, only memory barriers separate writes from reads");
        if (accesses & WRITES && node->opcode != SpvOpFunctionCall)
            add_barrier(barriers, next, SpvOpMemoryBarrier);
        open = is_full_barrier(barriers->edit, node) ? 0 : open | accesses;
    }
    return open;
}

/* The barrier after a write comes as late in the block as it can, so that one of the shader's own may serve.
 */
static unsigned walk_uniform(struct barriers *barriers, const struct flow_block *block, unsigned open) {
    for (const struct edit_node *node = block->label->next; node != block->ending; node = node->next) {
        unsigned accesses = accesses_of(barriers, node);
        if (open && accesses && (open | accesses) & WRITES) {
            add_barrier(barriers, node, SpvOpControlBarrier);
            open = 0;
        }
        open = is_full_barrier(barriers->edit, node) ? 0 : open | accesses;
    }
    bool diverges_next = false;
    for (uint32_t i = 0; i < barriers->targets.count; i++)
        diverges_next |= block_diverges(&barriers->divergence, barriers->targets.items[i]);
    if (!(open & WRITES) && !(open && diverges_next))
        return open;
    add_barrier(barriers, block->ending, SpvOpControlBarrier);
    return 0;
}

static void walk_function(struct barriers *barriers) {
    struct flow *flow = &barriers->flow;
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        const struct flow_block *block = &flow->blocks.items[i];
        if (!block->in_structure)
            continue;
        flow_successors(flow, block, &barriers->targets);
        unsigned open = barriers->accesses[block->label->result];
        open = block_diverges(&barriers->divergence, block) ? walk_divergent(barriers, block, open)
                                                            : walk_uniform(barriers, block, open);
        for (uint32_t t = 0; t < barriers->targets.count; t++)
            note(barriers, barriers->targets.items[t]->label, open);
    }
}

void workaround_workgroup_barriers(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    struct barriers barriers = {.workaround = workaround,
                                .edit = edit,
                                .flow = {.edit = edit},
                                .accesses = JOB_NEW(edit->job, uint8_t, edit->ids.count)};
    if (!summarize_functions(&barriers))
        return;
    barriers.divergence = divergence_find(edit);
    while (flow_next_function(&barriers.flow)) {
        barriers.emits = false;
        do {
            barriers.changed = false;
            walk_function(&barriers);
        } while (barriers.changed);
        barriers.emits = true;
        walk_function(&barriers);
    }
}
