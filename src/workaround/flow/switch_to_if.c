/*
 * Turns each switch into a row of ifs. One number says where control is bound, and 0 stands for the end:
 *
 *     switch (x) {                      next = x == 4 ? 1 : x == 7 ? 2 : 0;
 *     case 4: a;                  =>    if (next == 1) { a; next = 2; }
 *     case 7: b; break; }               if (next == 2) { b; }
 *
 * An `if` can be left only from its own level. Where a case breaks from deeper down, the row is put into a
 * loop of one round. A `continue` or a `break` of the loop around the switch then leaves that one first, and
 * the number sends it on. The values of the phis at each destination travel beside the number.
 */
#include "edit/flow.h"
#include "workaround/rewrite.h"

/* A block that the switch or one of its cases branches to: the merge block, a case, or an exit of the loop.
 */
struct destination {
    struct flow_block *block;
    uint32_t falls_to; /* of a case: the number of the one that it falls into, or 0 */
    bool is_fallen_into, is_escaped_to;
    uint32_t first_edge, end_edge; /* of a case: the edges that leave it */
};

struct edge {
    struct flow_block *from;
    uint32_t to;     /* a destination's number */
    uint32_t parent; /* once it is rerouted, the label that it arrives from */
};

/* A value on its way to a phi. Without a phi, it is the number. */
struct cargo {
    struct edit_node *phi;
    uint32_t to, type, value;
};

struct lowering {
    struct edit *edit;
    struct flow *flow;
    struct flow_block *header;
    VECTOR(struct destination) destinations;
    uint32_t case_end;       /* the cases have the numbers from 1 up to this, and the loop's exits follow */
    struct word_map numbers; /* from a label to one more than its destination's number */
    bool *visited;           /* for each block of the function */
    VECTOR(struct edge) edges;
    VECTOR(struct cargo) cargoes;
    bool needs_loop;
    uint32_t label; /* of the block that is being written */
    u32_vector words;
};

typedef VECTOR(struct edge *) edge_vector;

enum {
    END = 0
};

/* ---- Reading the switch ---- */

static uint32_t *number_entry(struct lowering *lowering, uint32_t label) {
    return word_map_value(lowering->edit->job, &lowering->numbers, &label, 1);
}

static void add_destination(struct lowering *lowering, struct flow_block *block) {
    uint32_t *entry = number_entry(lowering, block->label->result);
    if (*entry)
        return;
    *entry = lowering->destinations.count + 1;
    VECTOR_PUSH(lowering->edit->job, lowering->destinations, (struct destination){.block = block});
}

static void find_destinations(struct lowering *lowering) {
    const struct flow_block *loop = lowering->header->loop;
    flow_block_vector targets = {0};
    flow_successors(lowering->flow, lowering->header, &targets);
    add_destination(lowering, lowering->header->merge);
    for (uint32_t i = 0; i < targets.count; i++) {
        if (targets.items[i] != lowering->header->merge && targets.items[i]->construct != lowering->header)
            job_fail(lowering->edit->job, VKHONE_UNSUPPORTED, "a case lies outside its switch");
        add_destination(lowering, targets.items[i]);
    }
    lowering->case_end = lowering->destinations.count;
    if (loop) {
        add_destination(lowering, loop->merge);
        add_destination(lowering, flow_continue_target(lowering->flow, loop));
    }
}

static void add_edge(struct lowering *lowering, struct destination *source, struct flow_block *from,
                     uint32_t to) {
    for (uint32_t i = lowering->edges.count;
         i > source->first_edge && lowering->edges.items[i - 1].from == from; i--)
        if (lowering->edges.items[i - 1].to == to)
            return;
    VECTOR_PUSH(lowering->edit->job, lowering->edges, (struct edge){from, to, 0});
    if (to == END) {
        lowering->needs_loop |= from->merge || from->construct != lowering->header;
    } else if (to < lowering->case_end) {
        source->falls_to = to;
        lowering->destinations.items[to].is_fallen_into = true;
    }
}

static void find_edges(struct lowering *lowering, struct destination *source) {
    struct job *job = lowering->edit->job;
    flow_block_vector pending = {0};
    flow_block_vector targets = {0};
    source->first_edge = lowering->edges.count;
    VECTOR_PUSH(job, pending, source->block);
    while (pending.count) {
        struct flow_block *block = VECTOR_POP(pending);
        bool *visited = &lowering->visited[block - lowering->flow->blocks.items];
        if (*visited)
            continue;
        *visited = true;
        if (block->merge)
            VECTOR_PUSH(job, pending, block->merge);
        flow_successors(lowering->flow, block, &targets);
        for (uint32_t i = 0; i < targets.count; i++) {
            uint32_t entry = *number_entry(lowering, targets.items[i]->label->result);
            if (entry && targets.items[i] != source->block)
                add_edge(lowering, source, block, entry - 1);
            else
                VECTOR_PUSH(job, pending, targets.items[i]);
        }
    }
    source->end_edge = lowering->edges.count;
}

/* ---- Carrying the number and the phis' values ---- */

/* The value that a phi takes from a block, which it then forgets; 0 if it has none. */
static uint32_t take_incoming(struct edit *edit, struct edit_node *phi, const struct flow_block *from) {
    job_spend(edit->job, 1U + phi->operand_count / 16);
    for (uint32_t i = 0; i + SPV_PHI_PARENT < phi->operand_count; i += SPV_PHI_PAIR_WORDS) {
        uint32_t value = phi->operands[i + SPV_PHI_VALUE];
        if (phi->operands[i + SPV_PHI_PARENT] == from->label->result) {
            phi->operand_count -= SPV_PHI_PAIR_WORDS;
            memmove(phi->operands + i, phi->operands + phi->operand_count, SPV_PHI_PAIR_WORDS * sizeof value);
            return value;
        }
    }
    return 0;
}

static uint32_t emit_equals(struct edit *edit, uint32_t a, uint32_t b) {
    return EDIT_EMIT(edit, SpvOpIEqual, edit_bool_type(edit, 1), a, b);
}

static uint32_t emit_first_number(struct lowering *lowering, const struct edit_node *branch) {
    struct edit *edit = lowering->edit;
    uint32_t selector = edit_word(edit, branch, SPV_SWITCH_SELECTOR);
    struct edit_node *type = edit_type_of(edit, selector);
    uint32_t words = edit_width(edit, type) > 32 ? 2 : 1;
    uint32_t number =
        edit_uint(edit, *number_entry(lowering, edit_word(edit, branch, SPV_SWITCH_DEFAULT)) - 1);
    for (uint32_t i = SPV_SWITCH_CASES; i + words < branch->operand_count; i += words + 1) {
        uint64_t bits = branch->operands[i] | (words == 2 ? (uint64_t)branch->operands[i + 1] << 32 : 0);
        uint32_t matches = emit_equals(edit, selector, edit_splat(edit, type->result, bits));
        uint32_t chosen = edit_uint(edit, *number_entry(lowering, branch->operands[i + words]) - 1);
        number = EDIT_EMIT(edit, SpvOpSelect, edit_uint_type(edit, 1), matches, chosen, number);
    }
    return number;
}

static void load_cargoes(struct lowering *lowering) {
    struct edit *edit = lowering->edit;
    uint32_t number = emit_first_number(lowering, lowering->header->terminator);
    VECTOR_PUSH(edit->job, lowering->cargoes,
                (struct cargo){.type = edit_uint_type(edit, 1), .value = number});
    for (uint32_t to = 0; to < lowering->destinations.count; to++) {
        const struct destination *destination = &lowering->destinations.items[to];
        if (to >= lowering->case_end && !destination->is_escaped_to)
            continue;
        for (struct edit_node *node = destination->block->label; node != destination->block->terminator;
             node = node->next) {
            if (node->opcode != SpvOpPhi)
                continue;
            uint32_t value = take_incoming(edit, node, lowering->header);
            VECTOR_PUSH(edit->job, lowering->cargoes,
                        (struct cargo){node, to, node->type, value ? value : flow_filler(edit, node->type)});
        }
    }
}

/* Gives a destination's phis their values, for a branch from the block that is being written. */
static uint32_t deliver(struct lowering *lowering, uint32_t to) {
    job_spend(lowering->edit->job, lowering->cargoes.count);
    for (uint32_t i = 0; i < lowering->cargoes.count; i++) {
        const struct cargo *cargo = &lowering->cargoes.items[i];
        if (cargo->phi && cargo->to == to)
            edit_add_operands(lowering->edit, cargo->phi, EDIT_WORDS(cargo->value, lowering->label));
    }
    return lowering->destinations.items[to].block->label->result;
}

/* A case that ends the switch need not say so, since no later test looks for its own number. */
static void merge_cargo(struct lowering *lowering, struct cargo *cargo, const edge_vector *edges) {
    struct edit *edit = lowering->edit;
    bool changes = false;
    lowering->words.count = 0;
    job_spend(edit->job, 1 + edges->count);
    for (uint32_t i = 0; i < edges->count; i++) {
        const struct edge *edge = edges->items[i];
        uint32_t value = 0;
        if (cargo->phi && edge->to == cargo->to)
            value = take_incoming(edit, cargo->phi, edge->from);
        else if (!cargo->phi && edge->to != END)
            value = edit_uint(edit, edge->to);
        changes |= value != 0;
        VECTOR_PUSH(edit->job, lowering->words, value ? value : flow_filler(edit, cargo->type));
        VECTOR_PUSH(edit->job, lowering->words, edge->parent);
    }
    if (!changes)
        return;
    cargo->value = EDIT_EMIT(edit, SpvOpPhi, cargo->type, cargo->value, lowering->label);
    edit_add_operands(edit, edit->cursor, EDIT_VECTOR(lowering->words));
}

/* ---- Writing the ifs ---- */

/* A phi tells edges apart by their blocks, so a second edge from one block gets a block of its own. */
static void reroute(struct lowering *lowering, struct edge *edge, uint32_t label, bool is_second) {
    struct edit *edit = lowering->edit;
    struct edit_node *branch = edge->from->terminator;
    edge->parent = edge->from->label->result;
    if (is_second) {
        struct edit_node *cursor = edit->cursor;
        edit_place_after(edit, branch);
        edge->parent = EDIT_EMIT(edit, SpvOpLabel);
        EDIT_EMIT(edit, SpvOpBranch, label);
        edit_place_after(edit, cursor);
    }
    edit_id_positions(edit, branch, &lowering->words);
    for (uint32_t i = 0; i < lowering->words.count; i++) {
        uint32_t *target = &branch->operands[lowering->words.items[i]];
        if (*target == lowering->destinations.items[edge->to].block->label->result)
            *target = is_second ? edge->parent : label;
    }
}

static void begin_block(struct lowering *lowering, uint32_t label) {
    edit_emit_as(lowering->edit, label, EDIT_WORDS(SpvOpLabel));
    lowering->label = label;
}

/* Begins a block that the previous one branches to, and that the edges now lead to as well. */
static void join(struct lowering *lowering, uint32_t label, const edge_vector *edges) {
    for (uint32_t i = 0; i < edges->count; i++)
        reroute(lowering, edges->items[i], label,
                i > 0 && edges->items[i]->from == edges->items[i - 1]->from);
    edit_emit_as(lowering->edit, label, EDIT_WORDS(SpvOpLabel));
    for (uint32_t i = 0; i < lowering->cargoes.count; i++)
        merge_cargo(lowering, &lowering->cargoes.items[i], edges);
    lowering->label = label;
}

static uint32_t emit_is_bound_for(struct lowering *lowering, uint32_t to) {
    return emit_equals(lowering->edit, lowering->cargoes.items[0].value, edit_uint(lowering->edit, to));
}

/* Adds to `breaks` the case's edges that leave the loop of one round. */
static void write_case(struct lowering *lowering, uint32_t number, edge_vector *breaks) {
    struct edit *edit = lowering->edit;
    const struct destination *source = &lowering->destinations.items[number];
    edge_vector ends = {0};
    for (uint32_t i = source->first_edge; i < source->end_edge; i++) {
        struct edge *edge = &lowering->edges.items[i];
        if (edge->to != END ? edge->to < lowering->case_end : !lowering->needs_loop)
            VECTOR_PUSH(edit->job, ends, edge);
        else if (lowering->needs_loop)
            VECTOR_PUSH(edit->job, *breaks, edge);
    }
    uint32_t after = edit_new_id(edit);
    uint32_t is_taken = emit_is_bound_for(lowering, number);
    uint32_t hint = edit_word(edit, lowering->header->ending, SPV_SELECTION_CONTROL);
    EDIT_EMIT(edit, SpvOpSelectionMerge, after, hint);
    EDIT_EMIT(edit, SpvOpBranchConditional, is_taken, deliver(lowering, number), after);
    join(lowering, after, &ends);
}

static void write_cases(struct lowering *lowering, edge_vector *breaks) {
    const struct destination *destinations = lowering->destinations.items;
    uint32_t written = 1;
    for (uint32_t first = 1; first < lowering->case_end; first++) {
        if (destinations[first].is_fallen_into)
            continue;
        for (uint32_t number = first; number && written++ < lowering->case_end;
             number = destinations[number].falls_to)
            write_case(lowering, number, breaks);
    }
    if (written != lowering->case_end)
        spv_malformed(lowering->edit->job, lowering->header->label->offset, "cases fall into each other");
}

static void write_cases_in_loop(struct lowering *lowering) {
    struct edit *edit = lowering->edit;
    uint32_t header = edit_new_id(edit);
    uint32_t body = edit_new_id(edit);
    uint32_t again = edit_new_id(edit);
    uint32_t merge = edit_new_id(edit);
    EDIT_EMIT(edit, SpvOpBranch, header);
    begin_block(lowering, header);
    EDIT_EMIT(edit, SpvOpLoopMerge, merge, again, SpvLoopControlNoneMask);
    EDIT_EMIT(edit, SpvOpBranch, body);
    begin_block(lowering, body);
    edge_vector breaks = {0};
    write_cases(lowering, &breaks);
    EDIT_EMIT(edit, SpvOpBranch, merge);
    edit_emit_as(edit, again, EDIT_WORDS(SpvOpLabel));
    EDIT_EMIT(edit, SpvOpBranch, header);
    join(lowering, merge, &breaks);

    for (uint32_t to = lowering->case_end; to < lowering->destinations.count; to++) {
        if (!lowering->destinations.items[to].is_escaped_to)
            continue;
        uint32_t after = edit_new_id(edit);
        uint32_t is_taken = emit_is_bound_for(lowering, to);
        EDIT_EMIT(edit, SpvOpBranchConditional, is_taken, deliver(lowering, to), after);
        begin_block(lowering, after);
    }
}

static void lower(struct flow *flow, struct flow_block *header, bool *visited) {
    struct edit *edit = flow->edit;
    struct lowering lowering = {
        .edit = edit, .flow = flow, .header = header, .visited = visited, .label = header->label->result};
    find_destinations(&lowering);
    for (uint32_t number = 1; number < lowering.case_end; number++)
        find_edges(&lowering, &lowering.destinations.items[number]);
    for (uint32_t i = 0; lowering.needs_loop && i < lowering.edges.count; i++)
        lowering.destinations.items[lowering.edges.items[i].to].is_escaped_to = true;

    edit_place_after(edit, header->terminator);
    load_cargoes(&lowering);
    if (lowering.needs_loop)
        write_cases_in_loop(&lowering);
    else
        write_cases(&lowering, NULL);
    EDIT_EMIT(edit, SpvOpBranch, deliver(&lowering, END));
    edit_remove(edit, header->ending);
    edit_remove(edit, header->terminator);
}

static bool is_switch(const struct flow_block *block) {
    return block->merge && block->terminator->opcode == SpvOpSwitch;
}

static flow_block_vector outermost_switches(struct flow *flow) {
    flow_block_vector found = {0};
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        struct flow_block *block = &flow->blocks.items[i];
        if (!is_switch(block))
            continue;
        const struct flow_block *outer = block->construct;
        for (; outer && !is_switch(outer); job_spend(flow->edit->job, 1))
            outer = outer->construct;
        if (!outer)
            VECTOR_PUSH(flow->edit->job, found, block);
    }
    return found;
}

/* From the outside in, since a new loop changes where the `continue` of an inner switch must go. */
void workaround_switch_to_if(struct workaround *workaround) {
    for (struct flow flow = {.edit = workaround->edit}; flow_next_function(&flow); flow_repair(&flow)) {
        for (flow_block_vector switches; (switches = outermost_switches(&flow)).count;
             flow_read_again(&flow)) {
            bool *visited = JOB_NEW(flow.edit->job, bool, flow.blocks.count);
            for (uint32_t i = 0; i < switches.count; i++)
                lower(&flow, switches.items[i], visited);
            workaround->rewrites += switches.count;
        }
    }
}
