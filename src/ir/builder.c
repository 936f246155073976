#include "ir/builder.h"

#include "ir/debug.h"

enum {
    /* An `if` with a far exit takes two scopes, and a case that falls through from afar one more. */
    MAX_DEPTH = 3 * SPV_MAX_NESTING,
    MAX_EDGES = (SPV_MAX_INSTRUCTION_WORDS - 3) / 2,
    /* In fuel, for one slot on one edge. Edges times slots is quadratic, and each stays in memory. */
    INCOMING_COST = 8,
};

void ir_begin(struct ir_builder *builder, struct ir_module *module) {
    builder->job = module->job;
    builder->module = module;
    builder->body.insts.count = builder->body.contents = builder->body.depth = 0;
    memset(&builder->body.bindings, 0, sizeof builder->body.bindings);
    builder->scopes.count = builder->slots.count = builder->log.count = 0;
    builder->edges.count = builder->changes.count = builder->carried.count = builder->closed_loops.count = 0;
    builder->run_start = builder->hidden_from = builder->continuing = 0;
    builder->clock = 1;
    builder->reachable = true;
    ir_append(builder, &(struct ir_inst){.op = SpvOpNop, .flags = SPV_REMOVABLE});
}

void ir_finish(struct ir_builder *builder, struct ir_body *body) {
    ir_stream built = builder->body.insts;
    /* Trading buffers saves a copy, unless it would leave a small function holding a large one. */
    if (built.capacity / 4 <= built.count) {
        builder->body.insts = body->insts;
        body->insts = built;
    } else {
        body->insts.count = 0;
        VECTOR_APPEND(builder->job, body->insts, built.items, built.count);
    }
    body->bindings = builder->body.bindings;
    body->contents = builder->body.contents;
    body->depth = builder->body.depth;
}

static void splice_bindings(struct ir_builder *builder, const struct ir_body *body, const ir_value *map,
                            uint32_t shift) {
    for (uint32_t i = 0; i < body->bindings.count; i++) {
        struct ir_binding binding = body->bindings.items[i];
        binding.position += shift;
        binding.value = ir_is_global(binding.value) ? binding.value : map[binding.value];
        VECTOR_PUSH(builder->job, builder->body.bindings, binding);
    }
}

void ir_splice(struct ir_builder *builder, const struct ir_body *body, ir_value *map) {
    uint32_t shift = ir_position(builder) - 1;
    for (uint32_t i = 1; i < body->insts.count; i++)
        map[i] = map[i] ? map[i] : i + shift;
    for (uint32_t i = 1; i < body->insts.count; i++) {
        ir_value position = ir_append(builder, &body->insts.items[i]);
        struct ir_inst *copy = &builder->body.insts.items[position];
        IR_FOR_VALUES (j, copy)
            copy->operands[j] = ir_is_global(copy->operands[j]) ? copy->operands[j] : map[copy->operands[j]];
        if (ir_is_control(copy->op)) {
            copy->scope += shift;
            copy->link += copy->link ? shift : 0;
        }
        if (map[i] != position)
            ir_remove(copy);
    }
    splice_bindings(builder, body, map, shift);
    builder->body.contents |= body->contents;
    if (builder->scopes.count + body->depth > builder->body.depth)
        builder->body.depth = builder->scopes.count + body->depth;
    builder->reachable = false;
}

/* ---- Slots ---- */

ir_slot ir_new_slots(struct ir_builder *builder, uint32_t count, ir_value type, uint32_t expires,
                     uint16_t attrs) {
    ir_slot first = builder->slots.count;
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(builder->job, builder->slots,
                    (struct ir_slot_state){.type = type, .expires = expires, .attrs = attrs});
    return first;
}

void ir_log_slot(struct ir_builder *builder, ir_slot slot) {
    struct ir_slot_state *state = &builder->slots.items[slot];
    VECTOR_PUSH(builder->job, builder->log, (struct ir_undo){slot, state->value, state->logged});
    state->logged = builder->log.count;
}

static void undo(struct ir_builder *builder, uint32_t log_base) {
    while (builder->log.count > log_base) {
        struct ir_undo entry = VECTOR_POP(builder->log);
        builder->slots.items[entry.slot].value = entry.value;
        builder->slots.items[entry.slot].logged = entry.logged;
    }
}

static bool is_live(const struct ir_builder *builder, ir_slot slot) {
    return builder->slots.items[slot].expires >= builder->clock;
}

static ir_value add_phi(struct ir_builder *builder, ir_slot slot, ir_value *values, uint32_t count) {
    const struct ir_slot_state *state = &builder->slots.items[slot];
    if (count > MAX_EDGES)
        job_fail(builder->job, VKHONE_OVER_LIMIT, "a block exceeds the limit of %d predecessors", MAX_EDGES);
    builder->body.contents |= IR_HAS_PHIS;
    for (uint32_t i = 0; i < count; i++)
        values[i] = values[i] ? values[i] : ir_undef(builder->module, state->type);
    return ir_append(builder, &(struct ir_inst){.op = SpvOpPhi,
                                                .type = state->type,
                                                .count = (uint16_t)count,
                                                .operands = values,
                                                .ids = IR_ALL_IDS,
                                                .attrs = state->attrs,
                                                .flags = SPV_REMOVABLE});
}

void ir_carry(struct ir_builder *builder, ir_slot slot) {
    ir_value entry = builder->slots.items[slot].value;
    if (!ir_is_global(entry) && entry > VECTOR_LAST(builder->scopes).opener)
        return;
    /* Until the loop repeats, the phi is its own back edge. */
    ir_value phi = add_phi(builder, slot, (ir_value[]){entry, ir_position(builder)}, 2);
    ir_set(builder, slot, phi);
    VECTOR_PUSH(builder->job, builder->carried, (struct ir_change){slot, phi});
}

/* ---- Edges and labels ---- */

/* Lists the slots that have changed since a point of the log, and returns how many. */
static NEVER_INLINE uint32_t list_changes(struct ir_builder *builder, uint32_t log_base) {
    const struct ir_undo *log = builder->log.items;
    uint32_t end = builder->log.count;
    VECTOR_RESERVE(builder->job, builder->changes, (size_t)builder->changes.count + end - log_base);
    struct ir_change *changes = builder->changes.items + builder->changes.count;
    uint32_t count = 0;
    for (uint32_t i = log_base; i < end; i++)
        if (log[i].logged <= log_base && is_live(builder, log[i].slot))
            changes[count++] = (struct ir_change){log[i].slot, builder->slots.items[log[i].slot].value};
    builder->changes.count += count;
    job_spend(builder->job, (end - log_base) / 4 + count * INCOMING_COST);
    return count;
}

/* Notes an edge that leaves from the next instruction, and returns its number at its label. */
static inline uint32_t add_edge(struct ir_builder *builder, uint32_t scope, enum ir_exit_kind kind) {
    uint32_t log_base = builder->scopes.items[scope].log_base;
    struct ir_edge edge = {.exit = ir_position(builder), .first_change = builder->changes.count};
    edge.change_count = builder->log.count > log_base ? list_changes(builder, log_base) : 0;
    VECTOR_PUSH(builder->job, builder->edges, edge);

    struct ir_edges *edges = &builder->scopes.items[scope].edges[kind];
    *(edges->last ? &builder->edges.items[edges->last - 1].next : &edges->first) = builder->edges.count;
    edges->last = builder->edges.count;
    return edges->count++;
}

static ir_value *row_of(struct ir_builder *builder, ir_slot slot, uint32_t edge_count) {
    struct ir_slot_state *state = &builder->slots.items[slot];
    if (!state->row) {
        job_spend(builder->job, edge_count * INCOMING_COST);
        VECTOR_PUSH(builder->job, builder->merging, slot);
        state->row = builder->merging.count;
        for (uint32_t i = 0; i < edge_count; i++)
            VECTOR_PUSH(builder->job, builder->incoming, state->value);
    }
    return builder->incoming.items + (size_t)(state->row - 1) * edge_count;
}

/* Takes the slots back to the innermost scope's start, and tabulates what the edges bring instead. */
static ALWAYS_INLINE void gather(struct ir_builder *builder, struct ir_edges edges) {
    undo(builder, VECTOR_LAST(builder->scopes).log_base);
    builder->merging.count = builder->incoming.count = 0;
    for (uint32_t next = edges.first; next; next = builder->edges.items[next - 1].next) {
        const struct ir_edge *edge = &builder->edges.items[next - 1];
        if (!edge->change_count)
            continue;
        const struct ir_inst *exit = &builder->body.insts.items[edge->exit];
        uint32_t number = exit->operands[exit->op == IR_EXIT ? IR_EXIT_EDGE : IR_REPEAT_EDGE];
        for (uint32_t i = 0; i < edge->change_count; i++) {
            struct ir_change change = builder->changes.items[edge->first_change + i];
            if (is_live(builder, change.slot))
                row_of(builder, change.slot, edges.count)[number] = change.value;
        }
    }
    for (uint32_t i = 0; i < builder->merging.count; i++)
        builder->slots.items[builder->merging.items[i]].row = 0;
}

/* An undefined value yields to the one other, if that was made before `opener` and so dominates. */
static ir_value merge(struct ir_builder *builder, ir_slot slot, ir_value *values, uint32_t count,
                      uint32_t opener) {
    ir_value common = 0;
    bool has_undefined = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!values[i] || ir_is_undef(builder->module, values[i]))
            has_undefined = true;
        else if (common && values[i] != common)
            return add_phi(builder, slot, values, count);
        else
            common = values[i];
    }
    bool dominates = !has_undefined || ir_is_global(common) || common < opener;
    return dominates ? common : add_phi(builder, slot, values, count);
}

static void hide_from(struct ir_builder *builder, uint32_t position) {
    if (position < builder->hidden_from)
        builder->hidden_from = position;
}

static ALWAYS_INLINE uint32_t add_control(struct ir_builder *builder, uint16_t op, const uint32_t *operands,
                                          uint32_t count, uint32_t opener) {
    bool has_value = op == IR_IF || op == IR_SWITCH || (op == IR_REPEAT && operands[IR_CONDITION]);
    builder->run_start = ir_position(builder);
    return ir_append(builder, &(struct ir_inst){.op = op,
                                                .count = (uint16_t)count,
                                                .operands = (uint32_t *)operands,
                                                .ids = has_value,
                                                .scope = opener});
}

/* Adds the innermost scope's next marker as the label of `edges`, and works out the slots there. */
static ALWAYS_INLINE void add_label(struct ir_builder *builder, uint16_t op, const uint32_t *operands,
                                    uint32_t count, struct ir_edges edges) {
    struct ir_scope *scope = &VECTOR_LAST(builder->scopes);
    uint32_t opener = scope->opener;
    uint32_t label = add_control(builder, op, operands, count, opener);
    struct ir_inst *insts = builder->body.insts.items;
    insts[scope->marker].link = label;
    scope->marker = label;
    for (uint32_t next = edges.first; next; next = builder->edges.items[next - 1].next)
        insts[builder->edges.items[next - 1].exit].link = label;

    /* What comes before the first exit of a loop's body, or of a block, dominates its label. */
    bool keeps_start = edges.first && (op == IR_CONTINUING || insts[opener].op == IR_BLOCK);
    hide_from(builder, keeps_start ? builder->edges.items[edges.first - 1].exit : opener);

    gather(builder, edges);
    builder->scopes.count -= op == IR_END;
    builder->reachable = edges.count > 0;
    for (uint32_t i = 0; i < builder->merging.count; i++) {
        ir_slot slot = builder->merging.items[i];
        ir_value *values = builder->incoming.items + (size_t)i * edges.count;
        ir_set(builder, slot, merge(builder, slot, values, edges.count, opener));
    }
}

/* ---- Scopes ---- */

static ALWAYS_INLINE uint32_t open_scope(struct ir_builder *builder, uint16_t op, const uint32_t *operands,
                                         uint32_t count) {
    if (builder->scopes.count == MAX_DEPTH)
        job_fail(builder->job, VKHONE_OVER_LIMIT, "control flow exceeds the nesting limit of %d",
                 SPV_MAX_NESTING);
    uint32_t run_start = builder->run_start;
    uint32_t opener = add_control(builder, op, operands, count, ir_position(builder));
    if (op == IR_BLOCK)
        builder->run_start = run_start;
    VECTOR_PUSH(builder->job, builder->scopes,
                (struct ir_scope){.opener = opener,
                                  .marker = opener,
                                  .log_base = builder->log.count,
                                  .carried_base = builder->carried.count});
    if (builder->scopes.count > builder->body.depth)
        builder->body.depth = builder->scopes.count;
    return ir_innermost(builder);
}

uint32_t ir_open_if(struct ir_builder *builder, ir_value condition, bool negated, uint32_t control) {
    return open_scope(builder, IR_IF, (uint32_t[]){condition, negated, control}, 3);
}

uint32_t ir_open_loop(struct ir_builder *builder, const uint32_t *control, uint32_t control_count) {
    builder->body.contents |= IR_HAS_LOOPS;
    return open_scope(builder, IR_LOOP, control, control_count);
}

uint32_t ir_open_switch(struct ir_builder *builder, ir_value selector, uint32_t control) {
    uint32_t scope = open_scope(builder, IR_SWITCH, (uint32_t[]){selector, control}, 2);
    builder->scopes.items[scope].edges[IR_TO_NEXT].count = IR_EDGE_ENTRY + 1;
    builder->reachable = false;
    return scope;
}

uint32_t ir_open_block(struct ir_builder *builder) {
    return open_scope(builder, IR_BLOCK, NULL, 0);
}

void ir_else(struct ir_builder *builder) {
    add_label(builder, IR_ELSE, NULL, 0, (struct ir_edges){.count = 1});
}

void ir_case(struct ir_builder *builder, const uint32_t *operands, uint32_t count) {
    struct ir_edges edges = VECTOR_LAST(builder->scopes).edges[IR_TO_NEXT];
    VECTOR_LAST(builder->scopes).edges[IR_TO_NEXT] = (struct ir_edges){.count = IR_EDGE_ENTRY + 1};
    add_label(builder, IR_CASE, operands, count, edges);
}

void ir_continuing(struct ir_builder *builder) {
    builder->continuing++;
    add_label(builder, IR_CONTINUING, NULL, 0, VECTOR_LAST(builder->scopes).edges[IR_TO_NEXT]);
}

/* The slots still hold what the exit saw, if there is one, and the block's log passes to the scope around it.
 */
static void erase_block(struct ir_builder *builder) {
    ir_stream *insts = &builder->body.insts;
    struct ir_scope block = VECTOR_POP(builder->scopes);
    builder->reachable = block.edges[IR_TO_END].count;
    insts->count -= builder->reachable;
    ir_remove(&insts->items[block.opener]);
    insts->count -= block.opener == insts->count - 1;
    if (UNLIKELY(builder->body.bindings.count))
        ir_clamp_bindings(&builder->body);
    while (!builder->scopes.count && builder->log.count)
        builder->slots.items[VECTOR_POP(builder->log).slot].logged = 0;
}

static void close_loop(struct ir_builder *builder, uint32_t opener) {
    builder->continuing--;
    while (builder->closed_loops.count && VECTOR_LAST(builder->closed_loops).start > opener)
        builder->closed_loops.count--;
    VECTOR_PUSH(builder->job, builder->closed_loops, (struct ir_range){opener, ir_position(builder)});
}

struct ir_range ir_closed_loop_at(const struct ir_builder *builder, uint32_t position) {
    const struct ir_range *loops = builder->closed_loops.items;
    uint32_t low = 0;
    for (uint32_t high = builder->closed_loops.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (loops[middle].end < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < builder->closed_loops.count && loops[low].start < position ? loops[low]
                                                                            : (struct ir_range){0};
}

void ir_end(struct ir_builder *builder) {
    const struct ir_scope *scope = &VECTOR_LAST(builder->scopes);
    struct ir_edges edges = scope->edges[IR_TO_END];
    uint32_t op = ir_scope_op(builder, ir_innermost(builder));
    if (op == IR_BLOCK &&
        (!edges.count || builder->edges.items[edges.first - 1].exit == ir_position(builder) - 1)) {
        erase_block(builder);
        return;
    }
    builder->body.contents |= op == IR_BLOCK ? IR_HAS_BLOCKS : 0;
    if (op == IR_LOOP)
        close_loop(builder, scope->opener);
    builder->carried.count = scope->carried_base;
    add_label(builder, IR_END, NULL, 0, edges);
}

void ir_exit(struct ir_builder *builder, uint32_t scope, enum ir_exit_kind kind) {
    uint32_t run_start = builder->run_start;
    uint32_t edge = add_edge(builder, scope, kind);
    add_control(builder, IR_EXIT, &edge, 1, builder->scopes.items[scope].opener);
    builder->run_start = run_start; /* if its block is erased, the run goes on */
    builder->reachable = false;
}

void ir_repeat(struct ir_builder *builder, ir_value condition, bool negated) {
    uint32_t loop = ir_innermost(builder);
    for (uint32_t i = builder->scopes.items[loop].carried_base; i < builder->carried.count; i++) {
        struct ir_change carried = builder->carried.items[i];
        builder->body.insts.items[carried.value].operands[IR_EDGE_BACK] = ir_get(builder, carried.slot);
    }
    uint32_t edge = condition ? add_edge(builder, loop, IR_TO_END) : 0;
    add_control(builder, IR_REPEAT, (uint32_t[]){condition, negated, edge}, 3,
                builder->scopes.items[loop].opener);
    builder->reachable = false;
}

void ir_end_guard(struct ir_builder *builder) {
    ir_else(builder);
    ir_exit(builder, ir_innermost(builder), IR_TO_END);
    ir_end(builder);
}

void ir_preview_end(struct ir_builder *builder) {
    gather(builder, VECTOR_LAST(builder->scopes).edges[IR_TO_END]);
}

void ir_erase_if(struct ir_builder *builder) {
    struct ir_scope scope = VECTOR_POP(builder->scopes);
    ir_stream *insts = &builder->body.insts;
    undo(builder, scope.log_base);
    for (uint32_t next = scope.edges[IR_TO_END].first; next; next = builder->edges.items[next - 1].next)
        ir_remove(&insts->items[builder->edges.items[next - 1].exit]);
    ir_remove(&insts->items[scope.opener]);
    ir_remove(&insts->items[scope.marker]);
    while (insts->count > scope.opener && VECTOR_LAST(*insts).op == SpvOpNop)
        insts->count--;
    if (UNLIKELY(builder->body.bindings.count)) {
        ir_doubt_bindings(&builder->body, scope.opener, UINT32_MAX);
        ir_clamp_bindings(&builder->body);
    }
    builder->run_start = scope.opener - 1;
    builder->reachable = true;
}
