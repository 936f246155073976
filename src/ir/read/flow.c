/*
 * Reads a function's graph of blocks as nested scopes.
 *
 * The walk follows branches, with a stack of the constructs that are open. A branch to a block that has
 * a role in one of them becomes an exit; any other block is read right where the branch stands. Phis
 * become slots, which the builder turns back into phis.
 *
 * Three rare shapes need a scope that has to open before the walk can see the need: paths that meet
 * ahead of their merge block, a selection left from within another, and cases that fall through out of
 * order. The walk notes them in the blocks and starts again.
 */
#include "ir/read/blocks.h"
#include "spv/operands.h"

enum {
    MAX_ATTEMPTS = 6
};

struct construct {
    enum {
        FIRST_ARM,
        LOOP_BODY,
        CASES,
        LAST_PART,
    } part;
    uint32_t header;
    uint32_t opened;             /* on the clock of `visited` */
    uint32_t merge;              /* the block that follows it, or 0 */
    struct block_role displaced; /* the role that `merge` had before */
    uint32_t next;               /* the other arm, the continue target, or the next entry in `cases` */
    uint32_t first_case;
    uint32_t current_case;
    bool is_branch;                         /* the scope that the header's own branch opens */
    bool is_left_early, is_left_by_helpers; /* its part in progress; helpers are bound for a loop's end */
};

struct literal {
    uint32_t offset; /* 0 for the default */
    uint32_t next;
};

struct case_entry {
    uint32_t block;
    uint32_t first_literal;
};

struct flow_reader {
    struct reader *reader;
    struct ir_builder *builder;
    struct blocks blocks;
    VECTOR(struct construct) constructs; /* one for each scope of the builder */
    VECTOR(struct case_entry) cases;     /* of the open switches, in order */
    VECTOR(struct literal) literals;
    u32_vector scratch;
    uint32_t pending; /* the block to read next, or 0 to go on with the innermost construct */
    uint32_t clock;
    bool try_again;
    bool has_helpers; /* the walk has passed a discard that lets the fragment go on */
};

static struct block *block_at(const struct flow_reader *flow, uint32_t block) {
    return &flow->blocks.list.items[block];
}

static struct spv_inst inst_at(const struct flow_reader *flow, uint32_t offset) {
    return spv_inst_at(flow->reader->job, &flow->reader->module->input, offset);
}

static _Noreturn void unstructured(const struct flow_reader *flow, uint32_t block) {
    job_fail(flow->reader->job, VKHONE_UNSUPPORTED, "word %u: control flow is not structured",
             block_at(flow, block)->start);
}

/* Gives the phis of `target` their values from `from`; those of every successor if `target` is 0. */
static void send_moves(struct flow_reader *flow, uint32_t from, uint32_t target) {
    for (uint32_t next = block_at(flow, from)->first_move; next;) {
        const struct move *move = &flow->blocks.moves.items[next - 1];
        if (!target || move->target == target) {
            struct spv_inst phi = inst_at(flow, flow->blocks.phis.items[move->phi]);
            ir_send(flow->builder, move->phi, reader_value(flow->reader, &phi, move->id));
        }
        next = move->next;
    }
}

/* ---- Branches ---- */

static void note_fall_through(struct flow_reader *flow, uint32_t scope, uint32_t target) {
    const struct construct *construct = &flow->constructs.items[scope];
    struct block *from = block_at(flow, construct->current_case);
    from->falls_to = target;
    block_at(flow, target)->fallen_into = construct->current_case;
    bool from_afar = scope != ir_innermost(flow->builder);
    bool is_next = flow->cases.items[construct->next].block == target;
    from->falls_from_afar |= from_afar;
    flow->try_again |= from_afar || !is_next;
}

/* A second path has reached a block: it is a case that came too early, or else a join. */
static void note_revisit(struct flow_reader *flow, uint32_t target) {
    struct block *block = block_at(flow, target);
    uint32_t depth = flow->constructs.count;
    job_spend(flow->reader->job, depth);
    while (depth && (flow->constructs.items[depth - 1].opened > block->state.visited ||
                     !flow->constructs.items[depth - 1].is_branch))
        depth--;
    if (!depth)
        unstructured(flow, target);
    const struct construct *fork = &flow->constructs.items[depth - 1];
    if (fork->opened == block->state.switch_serial) {
        note_fall_through(flow, depth - 1, target);
    } else {
        uint32_t known = block->join_of;
        if (!known || block_at(flow, fork->header)->state.visited < block_at(flow, known)->state.visited)
            block->join_of = fork->header;
        block_at(flow, fork->header)->has_joins = true;
    }
    flow->try_again = true;
    ir_append(flow->builder, &(struct ir_inst){.op = SpvOpUnreachable, .flags = SPV_TERMINATES});
}

static void follow(struct flow_reader *flow, uint32_t target) {
    struct ir_builder *builder = flow->builder;
    struct block_role role = block_at(flow, target)->state.role;
    if (role.kind == ROLE_NONE) {
        if (block_at(flow, target)->state.visited)
            note_revisit(flow, target);
        else
            flow->pending = target;
        return;
    }
    uint32_t op = ir_scope_op(builder, role.scope);
    bool is_innermost = role.scope == ir_innermost(builder);
    if (role.kind == ROLE_BACK_EDGE) {
        if (!is_innermost || VECTOR_LAST(flow->constructs).part != LAST_PART)
            unstructured(flow, target);
        ir_repeat(builder, 0, false);
        return;
    }
    if (op != IR_LOOP && role.kind == ROLE_END && !is_innermost)
        flow->constructs.items[role.scope].is_left_early = true;
    if (op == IR_IF && !is_innermost)
        flow->try_again = block_at(flow, flow->constructs.items[role.scope].header)->needs_block = true;
    if (op == IR_SWITCH && role.kind == ROLE_NEXT)
        note_fall_through(flow, role.scope, target);
    ir_exit(builder, role.scope, role.kind == ROLE_END ? IR_TO_END : IR_TO_NEXT);
}

static void branch(struct flow_reader *flow, uint32_t from, uint32_t target) {
    send_moves(flow, from, target);
    follow(flow, target);
}

/* Goes with the scope that the builder has just opened. */
static struct construct *push(struct flow_reader *flow, uint32_t header, uint32_t merge) {
    struct construct construct = {
        .part = LAST_PART, .header = header, .opened = ++flow->clock, .merge = merge};
    if (merge) {
        construct.displaced = block_at(flow, merge)->state.role;
        block_at(flow, merge)->state.role = (struct block_role){ROLE_END, ir_innermost(flow->builder)};
    }
    VECTOR_PUSH(flow->reader->job, flow->constructs, construct);
    return &VECTOR_LAST(flow->constructs);
}

static void open_block(struct flow_reader *flow, uint32_t header, uint32_t merge) {
    ir_open_block(flow->builder);
    push(flow, header, merge);
}

/* Opens the blocks that a branch needs around it. Returns `merge` if that is still to be taken care of. */
static uint32_t open_wrappers(struct flow_reader *flow, uint32_t header, uint32_t merge) {
    const struct block *block = block_at(flow, header);
    if (!block->needs_block && !block->has_joins)
        return merge;
    if (merge)
        open_block(flow, header, merge);
    job_spend(flow->reader->job, block->has_joins ? flow->blocks.list.count : 0);
    for (uint32_t join = flow->blocks.list.count - 1; block->has_joins && join; join--)
        if (block_at(flow, join)->join_of == header)
            open_block(flow, header, join);
    return 0;
}

/* A conditional branch without a merge block that leaves on one side, or is a loop's back edge. */
static bool read_conditional_exit(struct flow_reader *flow, uint32_t from, ir_value condition,
                                  const uint32_t targets[2]) {
    struct block_role roles[2] = {block_at(flow, targets[0])->state.role,
                                  block_at(flow, targets[1])->state.role};
    for (uint32_t side = 0; side < 2; side++) {
        if (roles[side].kind != ROLE_BACK_EDGE)
            continue;
        const struct construct *loop = &VECTOR_LAST(flow->constructs);
        if (loop->header != targets[side] || loop->part != LAST_PART || loop->merge != targets[!side] ||
            roles[side].scope != ir_innermost(flow->builder))
            unstructured(flow, from);
        send_moves(flow, from, 0);
        ir_repeat(flow->builder, condition, side);
        return true;
    }
    if ((roles[0].kind == ROLE_NONE) == (roles[1].kind == ROLE_NONE))
        return false;
    bool side = roles[0].kind == ROLE_NONE;
    ir_open_if(flow->builder, condition, side, SpvSelectionControlNoneMask);
    branch(flow, from, targets[side]);
    ir_end_guard(flow->builder);
    branch(flow, from, targets[!side]);
    return true;
}

static void read_conditional(struct flow_reader *flow, uint32_t header, const struct spv_inst *inst,
                             uint32_t merge, uint32_t control) {
    struct reader *reader = flow->reader;
    ir_value condition = reader_value(reader, inst, inst->operands[SPV_BRANCH_CONDITION]);
    uint32_t targets[2] = {block_of(reader, inst, inst->operands[SPV_BRANCH_TRUE]),
                           block_of(reader, inst, inst->operands[SPV_BRANCH_FALSE])};
    if (targets[0] == targets[1]) {
        if (merge)
            open_block(flow, header, merge);
        branch(flow, header, targets[0]);
        return;
    }
    if (!merge && !block_at(flow, header)->has_joins &&
        read_conditional_exit(flow, header, condition, targets))
        return;
    merge = open_wrappers(flow, header, merge);
    ir_open_if(flow->builder, condition, false, control);
    struct construct *construct = push(flow, header, merge);
    construct->part = FIRST_ARM;
    construct->next = targets[1];
    construct->is_branch = true;
    branch(flow, header, targets[0]);
}

/* ---- Switches ---- */

static uint32_t literal_words(const struct flow_reader *flow, ir_value selector) {
    const struct ir_module *module = flow->reader->module;
    return ir_scalar_width(module, ir_def(module, &flow->builder->body, selector)->type) > 32 ? 2 : 1;
}

/* Lists a literal under its target, and the target in `scratch` when it is first met. */
static void add_literal(struct flow_reader *flow, uint32_t target, uint32_t offset, uint32_t serial) {
    struct block_state *state = &block_at(flow, target)->state;
    if (state->switch_serial != serial) {
        state->switch_serial = serial;
        state->first_literal = 0;
        VECTOR_PUSH(flow->reader->job, flow->scratch, target);
    }
    VECTOR_PUSH(flow->reader->job, flow->literals, (struct literal){offset, state->first_literal});
    state->first_literal = flow->literals.count;
}

/* Each case comes right before the one that it falls through to. A block of 0 ends the list. */
static void order_cases(struct flow_reader *flow, uint32_t header, uint32_t serial) {
    uint32_t listed = 0;
    for (uint32_t i = 0; i < flow->scratch.count; i++) {
        uint32_t target = flow->scratch.items[i];
        if (block_at(flow, block_at(flow, target)->fallen_into)->state.switch_serial == serial)
            continue;
        for (; block_at(flow, target)->state.switch_serial == serial;
             target = block_at(flow, target)->falls_to) {
            struct block_state *state = &block_at(flow, target)->state;
            if (++listed > flow->scratch.count)
                unstructured(flow, header);
            VECTOR_PUSH(flow->reader->job, flow->cases, (struct case_entry){target, state->first_literal});
            if (state->role.kind != ROLE_NONE)
                break;
            state->role = (struct block_role){ROLE_NEXT, ir_innermost(flow->builder)};
        }
    }
    if (listed != flow->scratch.count)
        unstructured(flow, header);
    VECTOR_PUSH(flow->reader->job, flow->cases, (struct case_entry){0});
}

static void read_switch(struct flow_reader *flow, uint32_t header, const struct spv_inst *inst,
                        uint32_t merge, uint32_t control) {
    struct reader *reader = flow->reader;
    ir_value selector = reader_value(reader, inst, inst->operands[SPV_SWITCH_SELECTOR]);
    uint32_t width = literal_words(flow, selector);
    if ((inst->operand_count - SPV_SWITCH_CASES) % (width + 1))
        spv_malformed(reader->job, inst->offset, "OpSwitch has too few operands");

    merge = open_wrappers(flow, header, merge);
    send_moves(flow, header, 0);
    ir_open_switch(flow->builder, selector, control);
    struct construct *construct = push(flow, header, merge);
    construct->part = CASES;
    construct->next = construct->first_case = flow->cases.count;
    construct->is_branch = true;

    uint32_t operands_offset = inst->end - inst->operand_count;
    flow->scratch.count = 0;
    for (uint32_t i = SPV_SWITCH_CASES; i < inst->operand_count; i += width + 1)
        add_literal(flow, block_of(reader, inst, inst->operands[i + width]), operands_offset + i,
                    construct->opened);
    add_literal(flow, block_of(reader, inst, inst->operands[SPV_SWITCH_DEFAULT]), 0, construct->opened);
    order_cases(flow, header, construct->opened);
}

static void start_case(struct flow_reader *flow, struct construct *construct) {
    struct job *job = flow->reader->job;
    struct case_entry entry = flow->cases.items[construct->next++];
    uint32_t scope = ir_innermost(flow->builder);
    const struct ir_inst *opener =
        &flow->builder->body.insts.items[flow->builder->scopes.items[scope].opener];
    uint32_t width = literal_words(flow, opener->operands[IR_SWITCH_SELECTOR]);

    VECTOR_RESET_ZERO(job, flow->scratch, IR_CASE_LITERALS);
    for (uint32_t next = entry.first_literal; next; next = flow->literals.items[next - 1].next) {
        uint32_t offset = flow->literals.items[next - 1].offset;
        if (offset)
            VECTOR_APPEND(job, flow->scratch, flow->reader->module->input.words + offset, width);
        else
            flow->scratch.items[IR_CASE_IS_DEFAULT] = true;
    }
    ir_case(flow->builder, flow->scratch.items, flow->scratch.count);

    struct block *block = block_at(flow, entry.block);
    construct->current_case = entry.block;
    if (block->state.role.kind == ROLE_NEXT && block->state.role.scope == scope) {
        block->state.role.kind = ROLE_NONE;
        if (block->falls_from_afar)
            open_block(flow, entry.block, block->falls_to);
    }
    follow(flow, entry.block);
}

/* ---- Discards in modules from HLSL ---- */

static void return_undefined(struct flow_reader *flow) {
    struct ir_module *module = flow->reader->module;
    ir_value type = ir_global(module, flow->reader->function)->type;
    bool has_value = ir_op_of(module, type) != SpvOpTypeVoid;
    ir_value value = has_value ? ir_undef(module, type) : 0;
    ir_append(flow->builder, &(struct ir_inst){.op = has_value ? SpvOpReturnValue : SpvOpReturn,
                                               .count = has_value,
                                               .operands = &value,
                                               .ids = IR_ALL_IDS,
                                               .flags = spv_effects(SpvOpReturn)});
}

/* The block after the innermost loop or, outside loops, after the innermost construct. 0 if there is none. */
static uint32_t helper_target(struct flow_reader *flow) {
    uint32_t target = 0;
    job_spend(flow->reader->job, flow->constructs.count);
    for (uint32_t scope = flow->constructs.count; scope--;) {
        const struct construct *construct = &flow->constructs.items[scope];
        if (ir_scope_op(flow->builder, scope) == IR_LOOP) {
            while (++scope < flow->constructs.count)
                flow->constructs.items[scope].is_left_by_helpers = true;
            return construct->merge;
        }
        if (!target && construct->merge != block_at(flow, construct->header)->falls_to)
            target = construct->merge;
    }
    return target;
}

/*
 * HLSL's discard only demotes, but its compilers write OpKill, so Mesa lets the fragment go on as a helper.
 * The stream gets the edge that Mesa takes. Values that it leads around are left to `repair_discards`.
 */
static void read_hlsl_discard(struct flow_reader *flow) {
    flow->has_helpers = flow->reader->module->has_hlsl_discards = true;
    ir_append(flow->builder,
              &(struct ir_inst){.op = SpvOpKill, .flags = SPV_READS, .line = flow->reader->line});
    uint32_t target = helper_target(flow);
    if (target)
        follow(flow, target);
    else
        return_undefined(flow);
}

/* Mesa makes a loop of a case that is left early, and whether a helper gets past that one is accidental. */
static void check_helpers_leave(const struct flow_reader *flow, struct construct *construct) {
    if (construct->is_left_by_helpers && construct->is_left_early)
        job_fail(flow->reader->job, VKHONE_UNSUPPORTED,
                 "word %u: a loop holds a discard from HLSL in a case that also breaks early",
                 block_at(flow, construct->header)->start);
    if (construct->part == CASES)
        construct->is_left_by_helpers = construct->is_left_early = false;
}

/* ---- The walk ---- */

static void open_loop(struct flow_reader *flow, uint32_t header, const struct spv_inst *inst) {
    struct reader *reader = flow->reader;
    struct block *block = block_at(flow, header);
    spv_check_operands(reader->job, inst);
    uint32_t scope = ir_open_loop(flow->builder, inst->operands + SPV_LOOP_CONTROL,
                                  inst->operand_count - SPV_LOOP_CONTROL);
    for (uint32_t i = 0; i < block->phi_count; i++)
        ir_carry(flow->builder, block->first_phi + i);

    struct construct *loop = push(flow, header, block_of(reader, inst, inst->operands[SPV_MERGE_BLOCK]));
    loop->part = LOOP_BODY;
    loop->next = block_of(reader, inst, inst->operands[SPV_LOOP_CONTINUE]);
    if (block_at(flow, loop->next)->state.role.kind != ROLE_NONE || loop->merge == header)
        unstructured(flow, header);
    block->state.role = (struct block_role){ROLE_BACK_EDGE, scope};
    block_at(flow, loop->next)->state.role = (struct block_role){ROLE_NEXT, scope};
}

/* A phi whose operands all agree leaves no trace, but its NonUniform must. */
static ir_value receive_phi(struct flow_reader *flow, uint32_t phi) {
    const struct ir_module *module = flow->reader->module;
    ir_value value = ir_receive(flow->builder, phi);
    uint16_t attrs = flow->builder->slots.items[phi].attrs;
    const struct ir_inst *def = ir_def(module, &flow->builder->body, value);
    if (ir_is_global(value) ||
        !(ir_attr_flags(module, attrs) & ~ir_attr_flags(module, def->attrs) & IR_ATTR_NON_UNIFORM))
        return value;
    return ir_append(flow->builder, &(struct ir_inst){.op = SpvOpCopyObject,
                                                      .type = def->type,
                                                      .count = 1,
                                                      .operands = &value,
                                                      .ids = IR_ALL_IDS,
                                                      .attrs = attrs,
                                                      .flags = spv_effects(SpvOpCopyObject)});
}

static void receive_phis(struct flow_reader *flow, const struct block *block) {
    for (uint32_t phi = block->first_phi; phi < block->first_phi + block->phi_count; phi++) {
        struct spv_inst inst = inst_at(flow, flow->blocks.phis.items[phi]);
        reader_define_local(flow->reader, &inst, receive_phi(flow, phi));
    }
}

static void read_block(struct flow_reader *flow, uint32_t index) {
    struct reader *reader = flow->reader;
    struct block *block = block_at(flow, index);
    uint32_t merge = 0;
    uint32_t control = SpvSelectionControlNoneMask;
    block->state.visited = ++flow->clock;
    if (block->merge) {
        struct spv_inst inst = inst_at(flow, block->merge);
        if (inst.opcode == SpvOpLoopMerge) {
            open_loop(flow, index, &inst);
        } else {
            spv_check_operands(reader->job, &inst);
            merge = block_of(reader, &inst, inst.operands[SPV_MERGE_BLOCK]);
            control = inst.operands[SPV_SELECTION_CONTROL];
        }
    }
    receive_phis(flow, block);
    reader->line = 0;
    read_code(reader, block->start, block->terminator);

    struct spv_inst inst = inst_at(flow, block->terminator);
    if (inst.opcode == SpvOpBranchConditional) {
        read_conditional(flow, index, &inst, merge, control);
    } else if (inst.opcode == SpvOpSwitch && inst.operand_count > SPV_SWITCH_CASES) {
        read_switch(flow, index, &inst, merge, control);
    } else if (inst.opcode == SpvOpBranch || inst.opcode == SpvOpSwitch) {
        /* A switch with only a default is how SPIR-V writes a block. Either way the target comes last. */
        if (merge)
            open_block(flow, index, merge);
        branch(flow, index, block_of(reader, &inst, inst.operands[inst.operand_count - 1]));
    } else if (inst.opcode == SpvOpKill && reader->is_from_hlsl) {
        read_hlsl_discard(flow);
    } else if (inst.opcode == SpvOpUnreachable && flow->has_helpers) {
        return_undefined(flow); /* a helper may get here after all */
    } else {
        read_any(reader, inst.offset);
    }
}

static void start_continuing(struct flow_reader *flow, struct construct *loop) {
    loop->part = LAST_PART;
    ir_continuing(flow->builder);
    block_at(flow, loop->next)->state.role.kind = ROLE_NONE;
    block_at(flow, loop->header)->state.role =
        (struct block_role){ROLE_BACK_EDGE, ir_innermost(flow->builder)};
    if (flow->builder->reachable)
        follow(flow, loop->next);
}

static void close_construct(struct flow_reader *flow) {
    struct construct construct = VECTOR_POP(flow->constructs);
    if (ir_scope_op(flow->builder, ir_innermost(flow->builder)) == IR_LOOP) {
        struct block *header = block_at(flow, construct.header);
        header->state.role.kind = ROLE_NONE;
        for (uint32_t i = 0; i < header->phi_count; i++)
            ir_retire(flow->builder, header->first_phi + i);
    }
    if (construct.part == CASES)
        flow->cases.count = construct.first_case;
    ir_end(flow->builder);
    if (!construct.merge)
        return;
    block_at(flow, construct.merge)->state.role = construct.displaced;
    if (flow->builder->reachable)
        follow(flow, construct.merge);
}

/* The part in progress has been left; starts the innermost construct's next. */
static void advance(struct flow_reader *flow) {
    struct construct *construct = &VECTOR_LAST(flow->constructs);
    check_helpers_leave(flow, construct);
    if (construct->part == FIRST_ARM) {
        construct->part = LAST_PART;
        ir_else(flow->builder);
        branch(flow, construct->header, construct->next);
    } else if (construct->part == LOOP_BODY) {
        start_continuing(flow, construct);
    } else if (construct->part == CASES && flow->cases.items[construct->next].block) {
        start_case(flow, construct);
    } else {
        close_construct(flow);
    }
}

static void forget_locals(struct reader *reader, uint32_t kept) {
    const ir_stream *stream = &reader->builder->body.insts;
    for (const struct ir_inst *inst = stream->items, *end = inst + stream->count; inst < end; inst++)
        reader->module->value_of_id[ir_is_control(inst->op) ? 0 : inst->origin] = 0;
    while (reader->local_ids.count > kept)
        reader->module->value_of_id[VECTOR_POP(reader->local_ids)] = 0;
}

/* Returns how many parameters the function has. */
static uint32_t attempt(struct flow_reader *flow, uint32_t parameters_offset) {
    struct reader *reader = flow->reader;
    ir_begin(flow->builder, reader->module);
    VECTOR_RESERVE(reader->job, flow->builder->body.insts, flow->blocks.inst_count);
    reader->operands = job_alloc_words(reader->job, flow->blocks.operand_count);
    flow->literals.count = flow->clock = reader->line = 0;
    flow->try_again = flow->has_helpers = false;
    for (uint32_t i = 0; i < flow->blocks.phis.count; i++) {
        struct spv_inst phi = inst_at(flow, flow->blocks.phis.items[i]);
        ir_new_slots(flow->builder, 1, reader_type(reader, &phi, phi.type), 0,
                     reader_attrs(reader, phi.result));
    }
    read_code(reader, parameters_offset, flow->blocks.parameters_end);
    uint32_t parameter_count = ir_position(flow->builder) - 1;

    for (flow->pending = 1; flow->pending || flow->constructs.count;) {
        uint32_t block = flow->pending;
        flow->pending = 0;
        if (block)
            read_block(flow, block);
        else
            advance(flow);
    }
    return parameter_count;
}

static void declare(struct reader *reader, const struct spv_inst *inst, ir_value function) {
    struct ir_inst decoded = reader_decode(reader, inst);
    struct ir_inst *global = ir_global(reader->module, function);
    if (global->type)
        spv_malformed(reader->job, inst->offset, "id %u is defined twice", inst->result);

    decoded.flags = global->flags | reader_traits(reader, inst->result);
    decoded.function = global->function;
    *global = decoded;
}

void read_function(struct reader *reader, struct spv_inst *inst) {
    if (!reader->flow) {
        reader->flow = JOB_NEW(reader->job, struct flow_reader, 1);
        *reader->flow = (struct flow_reader){.reader = reader, .builder = reader->builder};
    }
    struct flow_reader *flow = reader->flow;
    ir_value function = reader_function(reader, inst, inst->result);
    uint32_t parameters_offset = inst->end;
    reader->first_after_function =
        reader->function ? reader->first_after_function : IR_GLOBAL | reader->module->globals.count;
    reader->function = function;
    declare(reader, inst, function);
    find_blocks(reader, inst, &flow->blocks);
    if (flow->blocks.list.count == 1)
        job_fail(reader->job, VKHONE_UNSUPPORTED, "word %u: a function has no body", inst->offset);

    uint32_t label_count = reader->local_ids.count;
    uint32_t parameter_count = attempt(flow, parameters_offset);
    for (uint32_t attempts = 1; flow->try_again; attempts++) {
        if (attempts == MAX_ATTEMPTS)
            unstructured(flow, 1);
        forget_locals(reader, label_count);
        for (uint32_t i = 0; i < flow->blocks.list.count; i++)
            block_at(flow, i)->state = (struct block_state){0};
        attempt(flow, parameters_offset);
    }
    forget_locals(reader, 0);
    ir_function_of(reader->module, function)->parameter_count = parameter_count;
    ir_finish(reader->builder, &ir_function_of(reader->module, function)->body);
}
