/*
 * Control flow. Invocations run one after the other, each until it must wait. In a module with subgroup
 * operations or derivatives they reconverge as early as structure allows: at merge blocks, continue targets
 * and returns.
 */
#include "interpreter/machine.h"

enum {
    MAX_FRAMES = 4096,
    MAX_INVOCATIONS = 1024,
    MAX_TOTAL_REGISTERS = 1 << 25,
};

static void push_frame(struct run *run, uint32_t label, uint32_t call, bool is_loop_merge) {
    struct invocation *self = run->self;
    if (self->frames.count == MAX_FRAMES)
        stop(run, RUN_UNSUPPORTED, "calls nest too deeply");
    struct frame frame = {label, call, self->tangle, is_loop_merge};
    VECTOR_PUSH(&run->job, self->frames, frame);
}

/* Leaves the frame at `depth` and those inside it. */
static void join(struct run *run, uint32_t depth) {
    struct invocation *self = run->self;
    self->tangle = mix(self->frames.items[depth].tangle, depth);
    self->frames.count = depth;
    if (run->reconverges)
        self->state = AT_JOIN;
}

static void leave_constructs(struct run *run, uint32_t label) {
    const struct frame *frames = run->self->frames.items;
    for (uint32_t depth = run->self->frames.count; depth-- && frames[depth].call == NONE;)
        if (frames[depth].label == label) {
            join(run, depth);
            return;
        }
}

static void enter_construct(struct run *run, const struct spv_inst *merge) {
    const struct invocation *self = run->self;
    bool repeats = self->frames.count && VECTOR_LAST(self->frames).label == merge->operands[0];
    if (!repeats)
        push_frame(run, merge->operands[0], NONE, merge->opcode == SpvOpLoopMerge);
    if (merge->opcode == SpvOpLoopMerge)
        push_frame(run, merge->operands[1], NONE, false);
}

/* A helper that comes from an OpKill keeps the phi's own value, which that has made undefined. */
static uint32_t incoming_value(struct run *run, const struct spv_inst *phi) {
    for (uint32_t i = 0; i + 1 < phi->operand_count; i += 2)
        if (phi->operands[i + 1] == run->self->block)
            return phi->operands[i];
    if (run->kill_demotes && run->self->discarded)
        return phi->result;
    stop(run, RUN_UNDEFINED, "word %u: OpPhi lacks a predecessor", phi->offset);
}

/* All phis read before any is written. */
static void branch(struct run *run, uint32_t label) {
    struct invocation *self = run->self;
    self->next = run->ids[label].position + 1;
    const struct spv_inst *first = &run->instructions.items[self->next];
    run->scratch.count = 0;
    for (const struct spv_inst *phi = first; phi->opcode == SpvOpPhi; phi++) {
        const struct cell *incoming = value_of(run, incoming_value(run, phi));
        VECTOR_APPEND(&run->job, run->scratch, incoming, run->ids[phi->result].cells);
    }
    const struct cell *values = run->scratch.items;
    for (const struct spv_inst *phi = first; phi->opcode == SpvOpPhi; phi++, self->next++) {
        copy_cells(value_of(run, phi->result), values, run->ids[phi->result].cells);
        forget_matrix_layout(&run->ids[phi->type], value_of(run, phi->result));
        values += run->ids[phi->result].cells;
    }
    self->block = label;
    self->tangle = mix(self->tangle, label);
    leave_constructs(run, label);
}

static uint32_t chosen_target(struct run *run, const struct spv_inst *inst) {
    const struct cell *selector = operand(run, inst, 0);
    if (selector->state != CELL_DEFINED)
        stop(run, RUN_UNDEFINED, "word %u: a branch depends on an undefined value", inst->offset);
    if (inst->opcode == SpvOpBranchConditional)
        return inst->operands[selector->bits ? 1 : 2];

    uint32_t width = operand_type(run, inst, 0)->width;
    uint32_t literal_words = width > 32 ? 2 : 1;
    for (uint32_t i = 2; i < inst->operand_count; i += literal_words + 1) {
        uint64_t literal = inst->operands[i] | (uint64_t)inst->operands[i + 1] << 32;
        if (low_bits(literal, width) == selector->bits)
            return inst->operands[i + literal_words];
    }
    return inst->operands[1];
}

/* Undefines the values from `inst` to the function's end, so that a helper that skips them finds none. */
static void forget_values(struct run *run, const struct spv_inst *inst) {
    for (; inst->opcode != SpvOpFunctionEnd; inst++)
        if (inst->type)
            undefine_cells(value_of(run, inst->result), run->ids[inst->result].cells);
}

static void enter_function(struct run *run, uint32_t function, const uint32_t *arguments) {
    const struct spv_inst *inst = &run->instructions.items[run->ids[function].position + 1];
    if (run->kill_demotes)
        forget_values(run, inst);
    for (; arguments && inst->opcode == SpvOpFunctionParameter; inst++)
        copy_cells(value_of(run, inst->result), value_of(run, *arguments++), run->ids[inst->result].cells);
    if (inst->opcode != SpvOpLabel)
        stop(run, RUN_UNSUPPORTED, "a function has no body");
    branch(run, inst->result);
}

static void end_invocation(struct run *run) {
    run->self->state = ENDED;
    if (run->self->discarded)
        record_event(run, SpvOpKill);
    else if (run->model != SpvExecutionModelGeometry)
        record_outputs(run);
}

static void leave_function(struct run *run, const struct spv_inst *inst) {
    struct invocation *self = run->self;
    for (uint32_t depth = self->frames.count; depth--;) {
        struct frame frame = self->frames.items[depth];
        if (frame.call == NONE)
            continue;
        uint32_t result = run->instructions.items[frame.call].result;
        if (inst->opcode == SpvOpReturnValue)
            copy_cells(value_of(run, result), operand(run, inst, 0), run->ids[result].cells);
        else
            undefine_cells(value_of(run, result), run->ids[result].cells);
        self->block = frame.label;
        self->next = frame.call + 1;
        join(run, depth);
        return;
    }
    end_invocation(run);
}

/* As in Mesa: out of the function's innermost loop, or else on to whatever follows the arm or the function.
 */
static void go_on_as_helper(struct run *run, const struct spv_inst *inst) {
    const struct frame *frames = run->self->frames.items;
    uint32_t target = 0;
    forget_values(run, inst);
    for (uint32_t depth = run->self->frames.count; depth-- && frames[depth].call == NONE;) {
        if (!target || frames[depth].is_loop_merge)
            target = frames[depth].label;
        if (frames[depth].is_loop_merge)
            break;
    }
    if (target)
        branch(run, target);
    else
        leave_function(run, inst);
}

static void start_variable(struct run *run, const struct spv_inst *inst) {
    const struct id *variable = &run->ids[inst->result];
    if (variable->constant) { /* a workgroup block with an initializer */
        store(run, inst->result, operand(run, inst, 1));
        return;
    }
    struct cell *pointer = value_of(run, inst->result);
    *pointer = (struct cell){.target = pointer + 1, .state = CELL_DEFINED};
    if (inst->operand_count > 1)
        copy_cells(pointer->target, operand(run, inst, 1), variable->type->element->cells);
    else if (variable->type->storage_class == SpvStorageClassInput)
        seed_input(run, variable, pointer->target);
    else
        undefine_cells(pointer->target, variable->type->element->cells);
}

static void execute_operation(struct run *run, const struct spv_inst *inst) {
    struct cell *result = value_of(run, inst->result);
    if (needs_neighbours(inst->opcode))
        run->self->state = AT_SUBGROUP_OPERATION;
    else if (!execute_memory(run, inst, result) && !execute_image(run, inst, result))
        compute(run, inst, result);
    for (uint32_t i = 0; run->inputs.settles_nans && i < run->ids[inst->result].cells; i++)
        if (result[i].state == CELL_SOME_NAN)
            result[i].state = CELL_DEFINED;
}

static void count_barrier(struct run *run, const struct spv_inst *inst) {
    uint64_t semantics = operand(run, inst, inst->operand_count - 1)->bits;
    run->self->image_barriers += (semantics & SpvMemorySemanticsImageMemoryMask) != 0;
}

static void execute_stage_operation(struct run *run, const struct spv_inst *inst) {
    switch (inst->opcode) {
    case SpvOpKill:
    case SpvOpTerminateInvocation:
        run->self->discarded = true;
        if (inst->opcode == SpvOpKill && run->kill_demotes)
            go_on_as_helper(run, inst);
        else
            end_invocation(run);
        break;
    case SpvOpDemoteToHelperInvocation:
        run->self->discarded = true;
        break;
    case SpvOpIsHelperInvocationEXT:
        *value_of(run, inst->result) = defined(run->self->discarded);
        break;
    case SpvOpEmitVertex:
        record_outputs(run);
        run->self->vertices++;
        break;
    case SpvOpEndPrimitive:
        record_event(run, inst->opcode);
        break;
    case SpvOpControlBarrier:
        count_barrier(run, inst);
        if (operand(run, inst, 0)->bits != SpvScopeSubgroup)
            run->self->state = AT_BARRIER;
        else if (run->reconverges)
            run->self->state = AT_JOIN;
        break;
    case SpvOpMemoryBarrier:
        count_barrier(run, inst);
        break;
    case SpvOpBeginInvocationInterlockEXT:
    case SpvOpEndInvocationInterlockEXT:
    case SpvOpAssumeTrueKHR:
        break;
    default:
        execute_operation(run, inst);
    }
}

static void step(struct run *run) {
    const struct spv_inst *inst = &run->instructions.items[run->self->next++];
    switch (inst->opcode) {
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
        enter_construct(run, inst);
        break;
    case SpvOpBranch:
        branch(run, inst->operands[0]);
        break;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        branch(run, chosen_target(run, inst));
        break;
    case SpvOpFunctionCall:
        push_frame(run, run->self->block, run->self->next - 1, false);
        enter_function(run, inst->operands[0], inst->operands + 1);
        break;
    case SpvOpReturn:
    case SpvOpReturnValue:
        leave_function(run, inst);
        break;
    case SpvOpVariable:
        start_variable(run, inst);
        break;
    case SpvOpUnreachable:
        if (!run->kill_demotes || !run->self->discarded)
            stop(run, RUN_UNDEFINED, "word %u: OpUnreachable was reached", inst->offset);
        leave_function(run, inst); /* Mesa takes it for a return */
        break;
    default:
        execute_stage_operation(run, inst);
    }
}

static void run_until_wait(struct job *job, void *context) {
    (void)job;
    struct run *run = context;
    while (run->self->state == RUNNING) {
        if (++run->steps > run->inputs.step_limit)
            stop(run, RUN_TOO_LONG, "the step limit was reached");
        step(run);
    }
}

/* No module prepares for what follows an OpKill, so a helper that goes astray there only leaves its quad. */
static void resume(struct run *run, struct invocation *invocation) {
    run->self = invocation;
    invocation->state = RUNNING;
    if (!run->kill_demotes) {
        run_until_wait(&run->job, run);
        return;
    }
    if (job_try(&run->job, run_until_wait, run))
        return;
    if (!invocation->discarded || run->status != RUN_UNDEFINED)
        stop(run, run->status, "%s", run->job.reason);
    end_invocation(run);
}

/* Resumes the most deeply nested tangle, which no other invocation can still join. */
static bool resume_tangle(struct run *run, struct invocation *subgroup, uint32_t size) {
    const struct invocation *leader = NULL;
    for (uint32_t i = 0; i < size; i++)
        if (subgroup[i].state < AT_BARRIER && (!leader || subgroup[i].frames.count > leader->frames.count))
            leader = &subgroup[i];
    if (!leader)
        return false;

    struct invocation *group[SUBGROUP_SIZE];
    uint32_t count = 0;
    for (uint32_t i = 0; i < size; i++)
        if (subgroup[i].state == leader->state && subgroup[i].next == leader->next &&
            subgroup[i].tangle == leader->tangle)
            group[count++] = &subgroup[i];
    if (leader->state == AT_SUBGROUP_OPERATION)
        execute_subgroup(run, &run->instructions.items[leader->next - 1], group, count);
    for (uint32_t i = 0; i < count; i++)
        resume(run, group[i]);
    return true;
}

static bool release_barrier(struct run *run) {
    bool released = false;
    for (uint32_t i = 0; i < run->invocation_count; i++)
        if (run->invocations[i].state == AT_BARRIER) {
            run->invocations[i].state = RUNNING;
            released = true;
        }
    return released;
}

static uint32_t count_invocations(struct run *run) {
    if (run->model > SpvExecutionModelGLCompute)
        stop(run, RUN_UNSUPPORTED, "the stage is not supported");
    const uint32_t *size = run->workgroup_size;
    uint64_t count = run->model == SpvExecutionModelGLCompute ? (uint64_t)size[0] * size[1] * size[2]
                                                              : run->inputs.invocations;
    if (!count || count > MAX_INVOCATIONS || count * run->register_count > MAX_TOTAL_REGISTERS)
        stop(run, RUN_UNSUPPORTED, "the workgroup is empty or too large");
    return (uint32_t)count;
}

void execute_entry_point(struct run *run) {
    uint32_t count = run->invocation_count = count_invocations(run);
    run->invocations = JOB_NEW(&run->job, struct invocation, count);
    for (uint32_t i = 0; i < count; i++) {
        run->self = &run->invocations[i];
        run->self->index = i;
        run->self->registers = JOB_NEW(&run->job, struct cell, run->register_count + 1);
        for (uint32_t k = 0; k < run->variables.count; k++)
            start_variable(run, &run->variables.items[k]);
        enter_function(run, run->entry_point.operands[1], NULL);
    }
    do {
        for (uint32_t first = 0; first < count; first += SUBGROUP_SIZE)
            while (resume_tangle(run, run->invocations + first,
                                 count - first < SUBGROUP_SIZE ? count - first : SUBGROUP_SIZE))
                continue;
    } while (release_barrier(run));
}
