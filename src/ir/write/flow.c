/*
 * Writes a function's scopes as blocks, and no more blocks than it must:
 *
 *   - An arm that does nothing has no block; the branch goes straight to where the arm would.
 *   - An `if` with an arm that only breaks or continues a loop has no merge block either, but see
 *     needs_own_block.
 *   - A loop's header holds the start of its body.
 *
 * A block scope becomes a switch with only a default. Exits are checked against SPIR-V's rules.
 */
#include "ir/write/writer.h"

enum {
    HEADER_PHI_WORDS = 7,
    HEADER_PHI_BACK_VALUE = 5,
};

struct open_scope {
    uint32_t opener, end;
    uint32_t header;    /* the block that branches into it */
    uint32_t loop;      /* the innermost loop's opener, this scope included */
    uint32_t breakable; /* likewise for loops, switches and blocks */
    uint32_t merged;    /* the end of the innermost scope that has a merge block */
    uint32_t phis;      /* a loop: the offset of its header's phis in the output */
    bool is_inline;     /* an `if` without a merge block */
    bool in_continuing;
    bool has_back_edge;
};

/* An edge from an unreachable block. */
struct filler {
    uint32_t label_id, next;
};

struct flow_writer {
    struct writer *writer;
    struct ir_inst *insts;
    VECTOR(struct open_scope) scopes;
    u32_vector labels; /* the id of each block */
    u32_vector scratch;
    VECTOR(struct filler) fillers;
    u32_vector first_filler; /* by label; empty until there is one */
    uint32_t pending_loop;   /* the loop whose header is the current block */
    uint32_t nesting;
    bool is_dead; /* the current block is unreachable */
};

static struct written *written_at(const struct flow_writer *flow, uint32_t position) {
    return &flow->writer->written.items[position];
}

static uint32_t label_id(struct flow_writer *flow, uint32_t marker) {
    struct written *label = written_at(flow, marker);
    return label->id ? label->id : (label->id = flow->writer->next_id++);
}

static void start_block(struct flow_writer *flow, uint32_t id, uint32_t dominator) {
    struct writer *writer = flow->writer;
    WRITE(writer, SpvOpLabel, id);
    writer->block = dominance_add_block(writer->job, &writer->dominance, dominator);
    writer->line = 0;
    flow->is_dead = false;
    VECTOR_PUSH(writer->job, flow->labels, id);
}

/* Must come right before the branch that ends the current block. */
static void write_loop_merge(struct flow_writer *flow) {
    if (!flow->pending_loop)
        return;
    const struct ir_inst *loop = &flow->insts[flow->pending_loop];
    uint32_t *out = writer_begin(flow->writer, SpvOpLoopMerge, 1U + SPV_LOOP_CONTROL + loop->count);
    out[SPV_MERGE_BLOCK] = label_id(flow, flow->insts[loop->link].link);
    out[SPV_LOOP_CONTINUE] = label_id(flow, loop->link);
    memcpy(out + SPV_LOOP_CONTROL, loop->operands, loop->count * sizeof *out);
    flow->pending_loop = 0;
}

static void write_branch(struct flow_writer *flow, uint32_t target_id) {
    write_loop_merge(flow);
    WRITE(flow->writer, SpvOpBranch, target_id);
    flow->writer->block = 0;
}

/* A loop's header can end only in a plain or a conditional branch. */
static void leave_header(struct flow_writer *flow) {
    if (!flow->pending_loop)
        return;
    uint32_t header = flow->writer->block;
    uint32_t id = flow->writer->next_id++;
    write_branch(flow, id);
    start_block(flow, id, header);
}

/* ---- Edges and labels ---- */

/* Notes that an edge leaves from the current block. Its phi operands become ids, in place. */
static uint32_t add_edge(struct flow_writer *flow, uint32_t exit, uint32_t label, uint32_t edge) {
    for (uint32_t phi = label + 1, end = ir_phis_end(flow->writer->body, label); phi < end; phi++) {
        const struct ir_inst *inst = &flow->insts[phi];
        if (edge < inst->count)
            inst->operands[edge] = writer_use(flow->writer, inst->operands[edge]);
    }
    if (exit) {
        *written_at(flow, exit) = (struct written){
            .id = edge, .block = flow->writer->block, .exits = written_at(flow, label)->exits};
        written_at(flow, label)->exits = exit;
    }
    return label_id(flow, label);
}

static uint32_t add_exit(struct flow_writer *flow, uint32_t exit) {
    const struct ir_inst *inst = &flow->insts[exit];
    const struct open_scope *scope = &VECTOR_LAST(flow->scopes);
    uint32_t op = flow->insts[inst->scope].op;
    bool is_legal = op == IR_LOOP                                          ? inst->scope == scope->loop
                    : op == IR_IF || flow->insts[inst->link].op == IR_CASE ? inst->scope == scope->opener
                                                                           : inst->scope == scope->breakable;
    if (!is_legal)
        writer_broken(flow->writer, "a branch leaves more than one construct");
    return add_edge(flow, exit, inst->link, inst->operands[IR_EXIT_EDGE]);
}

static void write_phi(struct flow_writer *flow, uint32_t position, uint32_t edge_count) {
    struct writer *writer = flow->writer;
    const struct ir_inst *phi = &flow->insts[position];
    uint32_t count = flow->scratch.count;
    if (phi->count != edge_count)
        writer_broken(writer, "a phi does not match its block's predecessors");
    uint32_t filler = count > edge_count ? writer_global(writer, ir_undef(writer->module, phi->type)) : 0;
    uint32_t *out = writer_begin(writer, SpvOpPhi, 3 + 2 * count);
    *out++ = writer_global(writer, phi->type);
    *out++ = writer_define(writer, position);
    for (uint32_t i = 0; i < count; i++) {
        *out++ = i < edge_count ? phi->operands[i] : filler;
        *out++ = flow->scratch.items[i];
    }
}

/* An arm that got no block has nowhere to tell what it assigns, so those variables are in doubt after it. */
static void doubt_skipped_arm(struct flow_writer *flow, uint32_t exit) {
    uint32_t marker = exit - 1;
    while (marker && flow->insts[marker].op == SpvOpNop)
        marker--;
    uint32_t op = flow->insts[marker].op;
    if ((op == IR_IF || op == IR_ELSE || op == IR_CASE) && !written_at(flow, marker)->id)
        write_doubts(flow->writer, marker, exit);
}

/* Starts a label's block. `entry` is the block of an edge that has no exit, or 0. */
static void write_label(struct flow_writer *flow, uint32_t label, uint32_t entry) {
    struct writer *writer = flow->writer;
    uint32_t last_exit = written_at(flow, label)->exits;
    uint32_t dominator = entry;
    uint32_t edge_count = entry != 0;
    for (uint32_t exit = last_exit; exit; exit = written_at(flow, exit)->exits, edge_count++)
        dominator =
            dominance_common(writer->job, &writer->dominance, dominator, written_at(flow, exit)->block);

    VECTOR_RESET(writer->job, flow->scratch, edge_count);
    flow->scratch.items[IR_EDGE_ENTRY] = flow->labels.items[entry];
    for (uint32_t exit = last_exit; exit; exit = written_at(flow, exit)->exits) {
        if (written_at(flow, exit)->id >= edge_count)
            writer_broken(writer, "an edge is missing");
        flow->scratch.items[written_at(flow, exit)->id] = flow->labels.items[written_at(flow, exit)->block];
    }
    for (uint32_t next = flow->first_filler.count ? flow->first_filler.items[label] : 0; next;
         next = flow->fillers.items[next - 1].next)
        VECTOR_PUSH(writer->job, flow->scratch, flow->fillers.items[next - 1].label_id);

    start_block(flow, label_id(flow, label), dominator);
    flow->is_dead = edge_count == 0;
    for (uint32_t phi = label + 1, end = ir_phis_end(writer->body, label); phi < end; phi++)
        if (!ir_is_removed(&flow->insts[phi]))
            write_phi(flow, phi, edge_count);
    for (uint32_t exit = last_exit; writer->body->bindings.count && exit;
         exit = written_at(flow, exit)->exits)
        doubt_skipped_arm(flow, exit);
}

/* ---- Scopes ---- */

static void check_nesting(const struct flow_writer *flow, uint32_t nesting) {
    if (nesting > SPV_MAX_NESTING)
        job_fail(flow->writer->job, VKHONE_OVER_LIMIT, "control flow exceeds the nesting limit of %d",
                 SPV_MAX_NESTING);
}

static struct open_scope *push_scope(struct flow_writer *flow, uint32_t opener, bool is_inline) {
    struct open_scope scope = VECTOR_LAST(flow->scopes);
    uint32_t op = flow->insts[opener].op;
    scope.opener = opener;
    scope.end = ir_scope_end(flow->insts, opener);
    scope.header = flow->writer->block;
    scope.loop = op == IR_LOOP ? opener : scope.loop;
    scope.breakable = op != IR_IF ? opener : scope.breakable;
    scope.merged = is_inline ? scope.merged : scope.end;
    scope.is_inline = is_inline;
    scope.has_back_edge = false;
    flow->nesting += !is_inline;
    check_nesting(flow, flow->nesting);
    VECTOR_PUSH(flow->writer->job, flow->scopes, scope);
    return &VECTOR_LAST(flow->scopes);
}

/* The exit of an arm that holds nothing else, or 0. */
static uint32_t lone_exit(const struct flow_writer *flow, uint32_t marker) {
    uint32_t first = ir_skip_nops(flow->insts, marker + 1);
    return flow->insts[first].op == IR_EXIT ? first : 0;
}

static bool is_written(const struct flow_writer *flow, uint32_t exit) {
    return exit && written_at(flow, exit)->block;
}

static bool leaves_loop(const struct flow_writer *flow, uint32_t exit) {
    return exit && flow->insts[flow->insts[exit].scope].op == IR_LOOP;
}

/*
 * Whether a test in a loop's header breaks with a constant for a phi. As a bare branch, Mesa 26 peels such a
 * loop needlessly for NVIDIA's GPUs, and may never finish compiling it for Apple's.
 */
static bool needs_own_block(const struct flow_writer *flow, uint32_t exit) {
    if (!flow->pending_loop || !leaves_loop(flow, exit))
        return false;
    uint32_t label = flow->insts[exit].link;
    uint32_t edge = flow->insts[exit].operands[IR_EXIT_EDGE];
    if (flow->insts[label].op != IR_END)
        return false;
    for (uint32_t phi = label + 1, end = ir_phis_end(flow->writer->body, label); phi < end; phi++)
        if (edge < flow->insts[phi].count && ir_is_global(flow->insts[phi].operands[edge]))
            return true;
    return false;
}

/* The exit that a branch may take in place of an arm, or 0. */
static uint32_t shortcut(const struct flow_writer *flow, uint32_t marker) {
    uint32_t exit = lone_exit(flow, marker);
    return needs_own_block(flow, exit) ? 0 : exit;
}

static void write_conditional(struct flow_writer *flow, const struct ir_inst *inst, uint32_t condition,
                              const uint32_t targets[2]) {
    bool negated = inst->operands[IR_NEGATED];
    write_loop_merge(flow);
    WRITE(flow->writer, SpvOpBranchConditional, condition, targets[negated], targets[!negated]);
    flow->writer->block = 0;
}

static void write_if(struct flow_writer *flow, uint32_t opener) {
    const struct ir_inst *inst = &flow->insts[opener];
    uint32_t arms[2] = {opener, inst->link};
    uint32_t exits[2] = {shortcut(flow, arms[0]), shortcut(flow, arms[1])};
    bool is_inline = leaves_loop(flow, exits[0]) || leaves_loop(flow, exits[1]);
    if (!is_inline)
        leave_header(flow);
    uint32_t condition = writer_use(flow->writer, inst->operands[IR_CONDITION]);
    uint32_t end = push_scope(flow, opener, is_inline)->end;

    uint32_t targets[2] = {0};
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t exit = exits[side];
        bool is_direct = exit && (is_inline ? leaves_loop(flow, exit) : flow->insts[exit].link == end);
        /* Two edges from one block to another would be one predecessor. */
        if (is_direct && (side == 0 || targets[0] != label_id(flow, flow->insts[exit].link)))
            targets[side] = add_exit(flow, exit);
        else
            targets[side] = label_id(flow, arms[side]);
    }
    if (!is_inline)
        WRITE(flow->writer, SpvOpSelectionMerge, label_id(flow, end), inst->operands[IR_IF_CONTROL]);
    write_conditional(flow, inst, condition, targets);
}

/* The exit that ends the one real arm of an `if` without a merge block. That arm's block goes on. */
static void suspend_block(struct flow_writer *flow) {
    written_at(flow, VECTOR_LAST(flow->scopes).end)->block = flow->writer->block;
    flow->writer->block = 0;
}

static void write_switch(struct flow_writer *flow, uint32_t opener) {
    struct writer *writer = flow->writer;
    const struct ir_inst *inst = &flow->insts[opener];
    bool is_block = inst->op == IR_BLOCK;
    leave_header(flow);
    ir_value selector = is_block ? ir_uint(writer->module, 0) : inst->operands[IR_SWITCH_SELECTOR];
    uint32_t width =
        ir_scalar_width(writer->module, ir_def(writer->module, writer->body, selector)->type) > 32 ? 2 : 1;
    uint32_t end = push_scope(flow, opener, false)->end;

    VECTOR_RESET(writer->job, flow->scratch, SPV_SWITCH_CASES);
    flow->scratch.items[SPV_SWITCH_SELECTOR] = writer_use(writer, selector);
    flow->scratch.items[SPV_SWITCH_DEFAULT] = is_block ? label_id(flow, opener) : 0;
    bool may_skip_case = true;
    for (uint32_t label = inst->link, previous = 0; label != end;
         previous = label, label = flow->insts[label].link) {
        const struct ir_inst *arm = &flow->insts[label];
        uint32_t exit = lone_exit(flow, label);
        bool is_fallen_into =
            previous && flow->insts[label - 1].op == IR_EXIT && flow->insts[label - 1].link == label;
        bool is_empty = may_skip_case && exit && flow->insts[exit].link == end && !is_fallen_into;
        uint32_t target = is_empty ? add_exit(flow, exit) : add_edge(flow, 0, label, IR_EDGE_ENTRY);
        may_skip_case &= !is_empty;
        if (arm->operands[IR_CASE_IS_DEFAULT])
            flow->scratch.items[SPV_SWITCH_DEFAULT] = target;
        for (uint32_t i = IR_CASE_LITERALS; i + width <= arm->count; i += width) {
            VECTOR_APPEND(writer->job, flow->scratch, arm->operands + i, width);
            VECTOR_PUSH(writer->job, flow->scratch, target);
        }
    }
    WRITE(writer, SpvOpSelectionMerge, label_id(flow, end), is_block ? 0 : inst->operands[IR_SWITCH_CONTROL]);
    writer_put(writer, SpvOpSwitch, flow->scratch.items, flow->scratch.count);
    writer->block = 0;
}

static void write_loop(struct flow_writer *flow, uint32_t opener) {
    struct writer *writer = flow->writer;
    uint32_t entry = writer->block;
    write_branch(flow, add_edge(flow, 0, opener, IR_EDGE_ENTRY));
    start_block(flow, label_id(flow, opener), entry);
    push_scope(flow, opener, false)->phis = writer->words.count;
    flow->pending_loop = opener;
    for (uint32_t phi = opener + 1, end = ir_phis_end(writer->body, opener); phi < end; phi++) {
        const struct ir_inst *inst = &flow->insts[phi];
        if (!ir_is_removed(inst))
            WRITE(writer, SpvOpPhi, writer_global(writer, inst->type), writer_define(writer, phi),
                  inst->operands[IR_EDGE_ENTRY], flow->labels.items[entry], 0, 0);
    }
}

/* Completes the phis of the innermost loop's header, and returns the header's id. */
static uint32_t add_back_edge(struct flow_writer *flow) {
    struct writer *writer = flow->writer;
    struct open_scope *loop = &VECTOR_LAST(flow->scopes);
    uint32_t offset = loop->phis + HEADER_PHI_BACK_VALUE;
    loop->has_back_edge = true;
    for (uint32_t phi = loop->opener + 1, end = ir_phis_end(writer->body, loop->opener); phi < end; phi++) {
        if (ir_is_removed(&flow->insts[phi]))
            continue;
        uint32_t id = flow->is_dead ? written_at(flow, phi)->id
                                    : writer_use(writer, flow->insts[phi].operands[IR_EDGE_BACK]);
        writer->words.items[offset] = id;
        writer->words.items[offset + 1] = flow->labels.items[writer->block];
        offset += HEADER_PHI_WORDS;
    }
    return label_id(flow, loop->opener);
}

static void write_repeat(struct flow_writer *flow, uint32_t position) {
    const struct ir_inst *inst = &flow->insts[position];
    uint32_t header = add_back_edge(flow);
    if (!inst->operands[IR_CONDITION]) {
        write_branch(flow, header);
        return;
    }
    uint32_t condition = writer_use(flow->writer, inst->operands[IR_CONDITION]);
    uint32_t merge = add_edge(flow, position, inst->link, inst->operands[IR_REPEAT_EDGE]);
    write_conditional(flow, inst, condition, (uint32_t[]){header, merge});
}

/* Every path through a continue construct, even one that cannot be taken, must lead to the back edge. */
static void close_dead_block(struct flow_writer *flow, uint32_t next_op) {
    struct writer *writer = flow->writer;
    const struct open_scope *scope = &VECTOR_LAST(flow->scopes);
    if (next_op == IR_END && scope->loop == scope->opener) {
        write_branch(flow, add_back_edge(flow));
    } else if (scope->in_continuing) {
        if (!flow->first_filler.count)
            VECTOR_RESET_ZERO(writer->job, flow->first_filler, writer->body->insts.count);
        VECTOR_PUSH(
            writer->job, flow->fillers,
            (struct filler){flow->labels.items[writer->block], flow->first_filler.items[scope->merged]});
        flow->first_filler.items[scope->merged] = flow->fillers.count;
        write_branch(flow, label_id(flow, scope->merged));
    } else {
        writer_put(writer, SpvOpUnreachable, NULL, 0);
        writer->block = 0;
    }
}

static void write_end(struct flow_writer *flow, uint32_t end) {
    struct open_scope scope = VECTOR_POP(flow->scopes);
    if (scope.loop == scope.opener && !scope.has_back_edge)
        writer_broken(flow->writer, "a loop has no back edge");
    flow->nesting -= !scope.is_inline;
    if (scope.is_inline)
        flow->writer->block = written_at(flow, end)->block;
    else
        write_label(flow, end, 0);
}

/* Starts the arm after a marker, unless the branch went past it. */
static void start_arm(struct flow_writer *flow, uint32_t marker) {
    uint32_t header = VECTOR_LAST(flow->scopes).header;
    if (is_written(flow, lone_exit(flow, marker)))
        return;
    if (flow->insts[marker].op == IR_CASE)
        write_label(flow, marker, header);
    else
        start_block(flow, label_id(flow, marker), header);
}

static void write_control(struct flow_writer *flow, uint32_t position) {
    const struct ir_inst *inst = &flow->insts[position];
    if (flow->writer->block && flow->is_dead)
        close_dead_block(flow, inst->op);
    switch (inst->op) {
    case IR_IF:
        write_if(flow, position);
        start_arm(flow, position);
        break;
    case IR_LOOP:
        write_loop(flow, position);
        break;
    case IR_SWITCH:
        write_switch(flow, position);
        break;
    case IR_BLOCK:
        write_switch(flow, position);
        start_arm(flow, position);
        break;
    case IR_ELSE:
    case IR_CASE:
        start_arm(flow, position);
        break;
    case IR_CONTINUING:
        VECTOR_LAST(flow->scopes).in_continuing = true;
        write_label(flow, position, 0);
        break;
    case IR_END:
        write_end(flow, position);
        break;
    case IR_REPEAT:
        write_repeat(flow, position);
        break;
    default:
        if (VECTOR_LAST(flow->scopes).is_inline && inst->link == VECTOR_LAST(flow->scopes).end)
            suspend_block(flow);
        else if (!is_written(flow, position))
            write_branch(flow, add_exit(flow, position));
    }
}

/* ---- Discards in modules from HLSL ---- */

/*
 * Whether Mesa's helper goes from a bare OpKill to where this exit does. It brings no values for phis, and
 * the label must have a real edge besides.
 */
static bool is_taken_by_helpers(const struct flow_writer *flow, uint32_t exit) {
    const struct open_scope *scope = &VECTOR_LAST(flow->scopes);
    const struct ir_inst *inst = &flow->insts[exit];
    if (inst->op != IR_EXIT || flow->insts[inst->link].op != IR_END || !written_at(flow, inst->link)->exits)
        return false;
    for (uint32_t phi = inst->link + 1, end = ir_phis_end(flow->writer->body, inst->link); phi < end; phi++)
        if (!ir_is_removed(&flow->insts[phi]))
            return false;
    return scope->loop ? inst->scope == scope->loop && scope->breakable == scope->loop
                       : inst->scope == scope->opener;
}

/*
 * Writes `if (true) OpKill`, so that a helper goes on right behind it. Within a loop it would leave that
 * loop instead, so there the test heads a loop of its own.
 */
static void write_enclosed_discard(struct flow_writer *flow, uint32_t position) {
    struct writer *writer = flow->writer;
    bool is_in_loop = VECTOR_LAST(flow->scopes).loop;
    uint32_t merge_id = writer->next_id++;
    uint32_t discard_id = writer->next_id++;
    uint32_t header_id = is_in_loop ? writer->next_id++ : 0;
    uint32_t continue_id = is_in_loop ? writer->next_id++ : 0;
    uint32_t header = writer->block;
    uint32_t always = writer_global(writer, ir_bool(writer->module, true));
    check_nesting(flow, flow->nesting + 1);
    if (is_in_loop) {
        write_branch(flow, header_id);
        start_block(flow, header_id, header);
        WRITE(writer, SpvOpLoopMerge, merge_id, continue_id, SpvLoopControlNoneMask);
    } else {
        WRITE(writer, SpvOpSelectionMerge, merge_id, SpvSelectionControlNoneMask);
    }
    WRITE(writer, SpvOpBranchConditional, always, discard_id, merge_id);
    start_block(flow, discard_id, header);
    write_operation(writer, position);
    if (is_in_loop) {
        /* Older versions of Mesa lead the helper here. */
        start_block(flow, continue_id, header);
        WRITE(writer, SpvOpBranchConditional, always, merge_id, header_id);
    }
    start_block(flow, merge_id, header);
}

/* Returns the last position that it has written. */
static uint32_t write_hlsl_discard(struct flow_writer *flow, uint32_t position) {
    uint32_t next = ir_skip_nops(flow->insts, position + 1);
    bool ends_function = flow->insts[next].op == SpvOpReturn && flow->scopes.count == 1;
    leave_header(flow);
    if (!ends_function && !is_taken_by_helpers(flow, next)) {
        write_enclosed_discard(flow, position);
        return position;
    }
    if (!ends_function)
        add_exit(flow, next);
    write_operation(flow->writer, position);
    flow->writer->block = 0;
    return next;
}

/* Returns the next position to write, which may lie past `end`. */
static uint32_t write_range(struct flow_writer *flow, uint32_t first, uint32_t end) {
    struct writer *writer = flow->writer;
    uint32_t i = first;
    for (; i < end; i++) {
        if (!ir_is_control(flow->insts[i].op) && (i = write_run(writer, i, end)) == end)
            break;
        const struct ir_inst *inst = &flow->insts[i];
        if (ir_is_control(inst->op)) {
            write_control(flow, i);
        } else if (inst->flags & SPV_TERMINATES) {
            leave_header(flow);
            write_operation(writer, i);
            writer->block = 0;
        } else {
            i = write_hlsl_discard(flow, i);
        }
    }
    return i;
}

static void write_body(struct flow_writer *flow, const struct ir_function *function) {
    struct writer *writer = flow->writer;
    const struct ir_body *body = &function->body;
    uint32_t next = 1 + function->parameter_count;
    for (uint32_t i = next, end = body->contents & IR_HAS_VARIABLES ? body->insts.count : 0; i < end; i++)
        if (flow->insts[i].op == SpvOpVariable)
            write_operation(writer, i);
    if (function->source_function)
        write_function_definition(writer, function);

    for (uint32_t i = 0; i <= body->bindings.count; i++) {
        bool is_last = i == body->bindings.count;
        uint32_t end = is_last ? body->insts.count : body->bindings.items[i].position;
        next = write_range(flow, next, end);
        if (!is_last && writer->block && !flow->is_dead)
            write_binding(writer, &body->bindings.items[i]);
    }
    if (writer->block)
        close_dead_block(flow, SpvOpFunctionEnd);
}

void write_function(struct writer *writer, struct ir_function *function) {
    if (!function->is_rebuilt)
        writer_broken(writer, "a function is used but never called");
    if (!writer->flow)
        writer->flow = JOB_NEW(writer->job, struct flow_writer, 1);
    struct flow_writer *flow = writer->flow;
    flow->writer = writer;
    flow->insts = function->body.insts.items;
    flow->fillers.count = flow->first_filler.count = 0;
    writer->body = &function->body;
    VECTOR_RESET_ZERO(writer->job, writer->written, function->body.insts.count);
    VECTOR_RESET_ZERO(writer->job, flow->scopes, 1);
    VECTOR_RESET_ZERO(writer->job, flow->labels, 1);
    dominance_reset(writer->job, &writer->dominance);

    struct ir_inst header = *ir_global(writer->module, function->value);
    WRITE(writer, SpvOpFunction, writer_global(writer, header.type), writer_global(writer, function->value),
          header.operands[SPV_FUNCTION_CONTROL], writer_global(writer, header.operands[SPV_FUNCTION_TYPE]));
    writer->block = 1; /* parameters count as part of the entry block */
    for (uint32_t i = 1; i <= function->parameter_count; i++)
        WRITE(writer, SpvOpFunctionParameter, writer_global(writer, flow->insts[i].type),
              writer_define(writer, i));
    start_block(flow, writer->next_id++, 0);
    write_body(flow, function);
    writer_put(writer, SpvOpFunctionEnd, NULL, 0);
    if (!dominance_holds(&writer->dominance))
        writer_broken(writer, "a definition does not dominate its use");
}
