/* What invocations compute together: votes, ballots, broadcasts, shuffles, arithmetic and derivatives. */
#include "interpreter/machine.h"

enum {
    FIRST_ARGUMENT = 1, /* after the scope */
    RIGHT = 1,          /* the bits of a lane's place in its quad */
    BELOW = 2,
};

struct tangle {
    struct run *run;
    const struct spv_inst *inst;
    struct invocation **members;
    uint32_t count;
};

static uint32_t lane_of(const struct invocation *invocation) {
    return invocation->index % SUBGROUP_SIZE;
}

static struct cell argument_in(const struct tangle *tangle, uint32_t member, uint32_t argument,
                               uint32_t cell) {
    tangle->run->self = tangle->members[member];
    return operand(tangle->run, tangle->inst, FIRST_ARGUMENT + argument)[cell];
}

/* clang-format off */
static struct cell combine(const struct tangle *tangle, struct cell a, struct cell b) {
    const struct id *type = tangle->run->ids[tangle->inst->type].scalar;
    switch (tangle->inst->opcode) {
    case SpvOpGroupNonUniformIAdd:       return compute_pair(SpvOpIAdd, type, a, b);
    case SpvOpGroupNonUniformFAdd:       return compute_pair(SpvOpFAdd, type, a, b);
    case SpvOpGroupNonUniformIMul:       return compute_pair(SpvOpIMul, type, a, b);
    case SpvOpGroupNonUniformFMul:       return compute_pair(SpvOpFMul, type, a, b);
    case SpvOpGroupNonUniformSMin:       return first_if(SpvOpSLessThan, type, a, b);
    case SpvOpGroupNonUniformUMin:       return first_if(SpvOpULessThan, type, a, b);
    case SpvOpGroupNonUniformFMin:       return first_if(SpvOpFOrdLessThan, type, a, b);
    case SpvOpGroupNonUniformSMax:       return first_if(SpvOpSGreaterThan, type, a, b);
    case SpvOpGroupNonUniformUMax:       return first_if(SpvOpUGreaterThan, type, a, b);
    case SpvOpGroupNonUniformFMax:       return first_if(SpvOpFOrdGreaterThan, type, a, b);
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformLogicalAnd:
    case SpvOpGroupNonUniformBitwiseAnd: return compute_pair(SpvOpBitwiseAnd, type, a, b);
    case SpvOpGroupNonUniformAny:
    case SpvOpGroupNonUniformLogicalOr:
    case SpvOpGroupNonUniformBitwiseOr:  return compute_pair(SpvOpBitwiseOr, type, a, b);
    default:                             return compute_pair(SpvOpBitwiseXor, type, a, b);
    }
}
/* clang-format on */

static struct cell reduce(const struct tangle *tangle, uint32_t members, uint32_t argument, uint32_t cell) {
    struct cell result = argument_in(tangle, 0, argument, cell);
    for (uint32_t i = 1; i < members; i++)
        result = combine(tangle, result, argument_in(tangle, i, argument, cell));
    return result;
}

static struct cell arithmetic(const struct tangle *tangle, uint32_t member, uint32_t cell) {
    uint32_t operation = tangle->inst->operands[FIRST_ARGUMENT];
    uint32_t opcode = tangle->inst->opcode;
    if (operation == SpvGroupOperationReduce)
        return reduce(tangle, tangle->count, 1, cell);
    if (operation == SpvGroupOperationInclusiveScan)
        return reduce(tangle, member + 1, 1, cell);
    if (operation != SpvGroupOperationExclusiveScan ||
        (opcode != SpvOpGroupNonUniformIAdd && opcode != SpvOpGroupNonUniformFAdd))
        unsupported(tangle->run, tangle->inst);
    return member ? reduce(tangle, member, 1, cell) : defined(0);
}

static struct cell shuffle(const struct tangle *tangle, uint32_t member, uint32_t cell) {
    struct cell index = argument_in(tangle, member, 1, 0);
    uint64_t own = lane_of(tangle->members[member]);
    uint64_t lane = index.bits;
    if (tangle->inst->opcode == SpvOpGroupNonUniformShuffleXor)
        lane = own ^ index.bits;
    else if (tangle->inst->opcode == SpvOpGroupNonUniformShuffleUp)
        lane = own - index.bits;
    else if (tangle->inst->opcode == SpvOpGroupNonUniformShuffleDown)
        lane = own + index.bits;
    for (uint32_t i = 0; i < tangle->count && index.state == CELL_DEFINED; i++)
        if (lane_of(tangle->members[i]) == lane)
            return argument_in(tangle, i, 0, cell);
    return (struct cell){0};
}

static struct cell ballot(const struct tangle *tangle) {
    struct cell result = defined(0);
    for (uint32_t i = 0; i < tangle->count; i++) {
        struct cell vote = argument_in(tangle, i, 0, 0);
        if (vote.state != CELL_DEFINED)
            return vote;
        result.bits |= vote.bits << lane_of(tangle->members[i]);
    }
    return result;
}

static struct cell count_ballot(const struct tangle *tangle, uint32_t member) {
    uint32_t operation = tangle->inst->operands[FIRST_ARGUMENT];
    uint32_t lanes = lane_of(tangle->members[member]) + (operation == SpvGroupOperationInclusiveScan);
    struct cell votes = argument_in(tangle, member, 1, 0);
    votes.bits = low_bits(votes.bits, operation == SpvGroupOperationReduce ? SUBGROUP_SIZE : lanes);
    return compute_pair(SpvOpBitCount, &tangle->run->ids[tangle->inst->type], votes, votes);
}

/* The operand in each lane of a member's quad. Returns false unless all four are in the tangle. */
static bool read_quad(const struct tangle *tangle, uint32_t member, uint32_t cell,
                      struct cell quad[QUAD_SIZE]) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < tangle->count; i++) {
        tangle->run->self = tangle->members[i];
        uint32_t lane = lane_of(tangle->members[i]);
        if (lane / QUAD_SIZE != lane_of(tangle->members[member]) / QUAD_SIZE)
            continue;
        quad[lane % QUAD_SIZE] = operand(tangle->run, tangle->inst, 0)[cell];
        found++;
    }
    return found == QUAD_SIZE;
}

static struct cell magnitude(struct cell value, const struct id *type) {
    value.bits = low_bits(value.bits, type->width - 1);
    return value;
}

/* Where the device may choose between a fine and a coarse one, it is fine. */
static struct cell derivative(const struct tangle *tangle, uint32_t member, uint32_t cell) {
    struct cell quad[QUAD_SIZE] = {0};
    if (!read_quad(tangle, member, cell, quad))
        return (struct cell){0};
    const struct id *type = tangle->run->ids[tangle->inst->type].scalar;
    uint32_t opcode = tangle->inst->opcode;
    uint32_t lane = opcode >= SpvOpDPdxCoarse ? 0 : lane_of(tangle->members[member]) % QUAD_SIZE;
    struct cell across = compute_pair(SpvOpFSub, type, quad[lane | RIGHT], quad[lane & BELOW]);
    struct cell down = compute_pair(SpvOpFSub, type, quad[lane | BELOW], quad[lane & RIGHT]);
    if (opcode == SpvOpDPdx || opcode == SpvOpDPdxFine || opcode == SpvOpDPdxCoarse)
        return across;
    if (opcode == SpvOpDPdy || opcode == SpvOpDPdyFine || opcode == SpvOpDPdyCoarse)
        return down;
    return compute_pair(SpvOpFAdd, type, magnitude(across, type), magnitude(down, type));
}

static struct cell result_in(const struct tangle *tangle, uint32_t member, uint32_t cell) {
    uint32_t opcode = tangle->inst->opcode;
    if (is_derivative(opcode))
        return derivative(tangle, member, cell);
    switch (opcode) {
    case SpvOpGroupNonUniformElect:
        return defined(member == 0);
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
        return reduce(tangle, tangle->count, 0, 0);
    case SpvOpGroupNonUniformBroadcastFirst:
        return argument_in(tangle, 0, 0, cell);
    case SpvOpGroupNonUniformBallot:
        return cell ? defined(0) : ballot(tangle);
    case SpvOpGroupNonUniformBallotBitCount:
        return count_ballot(tangle, member);
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
        return shuffle(tangle, member, cell);
    default:
        if (opcode < SpvOpGroupNonUniformIAdd || opcode > SpvOpGroupNonUniformLogicalXor)
            unsupported(tangle->run, tangle->inst);
        return arithmetic(tangle, member, cell);
    }
}

void execute_subgroup(struct run *run, const struct spv_inst *inst, struct invocation **group,
                      uint32_t count) {
    const struct tangle tangle = {run, inst, group, count};
    const struct id *result = &run->ids[inst->result];
    for (uint32_t member = 0; member < count; member++)
        for (uint32_t cell = 0; cell < result->cells; cell++)
            group[member]->registers[result->position + cell] = result_in(&tangle, member, cell);
}
