/* Instructions that are functions of their operands: building, picking apart, and linear algebra. */
#include "interpreter/machine.h"

static void compute_componentwise(struct run *run, const struct spv_inst *inst, struct cell *result) {
    const struct id *type = &run->ids[inst->type];
    struct cell inputs[MAX_COMPONENTS] = {defined(0), defined(0), defined(0), defined(0)};
    for (uint32_t i = 0; i < type->cells; i++) {
        for (uint32_t k = 0; k < inst->operand_count; k++)
            inputs[k] = component(run, inst->operands[k], i);
        result[i] = compute_scalar(inst->opcode, type->scalar, operand_type(run, inst, 0)->scalar, inputs);
    }
}

static void construct(struct run *run, const struct spv_inst *inst, struct cell *result) {
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        uint32_t cells = run->ids[inst->operands[i]].cells;
        copy_cells(result, operand(run, inst, i), cells);
        result += cells;
    }
}

/* The first cell of the part that the literal indices from operand `first` on name. */
static uint32_t part_offset(struct run *run, const struct spv_inst *inst, uint32_t first) {
    const struct id *type = operand_type(run, inst, first - 1);
    uint32_t offset = 0;
    for (uint32_t i = first; i < inst->operand_count; i++) {
        uint32_t index = inst->operands[i];
        if (index >= type->length)
            stop(run, RUN_UNDEFINED, "word %u: a literal index is out of range", inst->offset);
        offset += type->members ? type->members[index].first_cell : index * type->element->cells;
        type = type->members ? type->members[index].type : type->element;
    }
    return offset;
}

static void shuffle(struct run *run, const struct spv_inst *inst, struct cell *result) {
    uint32_t first_length = operand_type(run, inst, 0)->length;
    for (uint32_t i = 2; i < inst->operand_count; i++, result++) {
        uint32_t index = inst->operands[i];
        if (index == UINT32_MAX)
            undefine_cells(result, 1);
        else
            *result = index < first_length ? operand(run, inst, 0)[index]
                                           : operand(run, inst, 1)[index - first_length];
    }
}

static void index_vector(struct run *run, const struct spv_inst *inst, struct cell *result) {
    const struct cell *index = operand(run, inst, inst->operand_count - 1);
    uint32_t length = operand_type(run, inst, 0)->length;
    if (index->state != CELL_DEFINED || index->bits >= length)
        stop(run, RUN_UNDEFINED, "word %u: a vector's index is out of range", inst->offset);
    if (inst->opcode == SpvOpVectorExtractDynamic) {
        *result = operand(run, inst, 0)[index->bits];
    } else {
        copy_cells(result, operand(run, inst, 0), length);
        result[index->bits] = *operand(run, inst, 1);
    }
}

static void select_cells(struct run *run, const struct spv_inst *inst, struct cell *result) {
    for (uint32_t i = 0; i < run->ids[inst->type].cells; i++)
        result[i] =
            choose(component(run, inst->operands[0], i), operand(run, inst, 1)[i], operand(run, inst, 2)[i]);
    forget_matrix_layout(&run->ids[inst->type], result);
}

void repack(struct cell *to, uint32_t count, uint32_t width, const struct cell *from, uint32_t from_width) {
    if (width == from_width) {
        copy_cells(to, from, count);
        return;
    }
    uint32_t piece = width < from_width ? width : from_width;
    for (uint32_t i = 0; i < count; i++) {
        to[i] = defined(0);
        for (uint32_t bit = 0; bit < width; bit += piece) {
            uint32_t position = i * width + bit;
            struct cell source = from[position / from_width];
            to[i].bits |= low_bits(source.bits >> position % from_width, piece) << bit;
            if (source.state != CELL_DEFINED)
                to[i].state = CELL_UNDEFINED;
        }
    }
}

static struct cell dot_product(const struct id *scalar, uint32_t length, const struct cell *left,
                               uint32_t left_step, const struct cell *right) {
    struct cell sum = compute_pair(SpvOpFMul, scalar, left[0], right[0]);
    for (size_t i = 1; i < length; i++)
        sum = compute_pair(SpvOpFAdd, scalar, sum,
                           compute_pair(SpvOpFMul, scalar, left[i * left_step], right[i]));
    return sum;
}

/* Every product is one of matrices, with a vector as a row or a column. */
static void multiply(struct run *run, const struct spv_inst *inst, struct cell *result) {
    const struct id *type = &run->ids[inst->type];
    const struct id *left = operand_type(run, inst, 0);
    uint32_t inner = inst->opcode == SpvOpOuterProduct ? 1 : left->length;
    uint32_t rows = left->cells / inner;
    for (size_t i = 0; i < type->cells; i++)
        result[i] = dot_product(type->scalar, inner, operand(run, inst, 0) + i % rows, rows,
                                operand(run, inst, 1) + i / rows * inner);
}

static void transpose(struct run *run, const struct spv_inst *inst, struct cell *result) {
    const struct id *type = &run->ids[inst->type];
    uint32_t rows = type->element->length;
    for (uint32_t i = 0; i < type->cells; i++)
        result[i] = operand(run, inst, 0)[i % rows * type->length + i / rows];
}

static struct cell any_or_all(struct run *run, const struct spv_inst *inst) {
    const struct id *type = operand_type(run, inst, 0);
    struct cell result = operand(run, inst, 0)[0];
    for (uint32_t i = 1; i < type->cells; i++)
        result = compute_pair(inst->opcode == SpvOpAny ? SpvOpLogicalOr : SpvOpLogicalAnd, type->scalar,
                              result, operand(run, inst, 0)[i]);
    return result;
}

/* The operations whose result is a struct of a low and a high part. */
static void compute_wide(struct run *run, const struct spv_inst *inst, struct cell *result) {
    const struct id *type = operand_type(run, inst, 0);
    uint32_t width = type->scalar->width;
    if (width > 32)
        unsupported(run, inst);
    for (uint32_t i = 0; i < type->cells; i++) {
        struct cell a = operand(run, inst, 0)[i];
        struct cell b = operand(run, inst, 1)[i];
        uint64_t wide = a.bits * b.bits;
        if (inst->opcode == SpvOpIAddCarry)
            wide = a.bits + b.bits;
        else if (inst->opcode == SpvOpISubBorrow)
            wide = low_bits(a.bits - b.bits, width + 1);
        else if (inst->opcode == SpvOpSMulExtended)
            wide = (uint64_t)(sign_extend(a.bits, width) * sign_extend(b.bits, width));
        uint8_t state = a.state == CELL_DEFINED && b.state == CELL_DEFINED ? CELL_DEFINED : CELL_UNDEFINED;
        result[i] = (struct cell){.bits = low_bits(wide, width), .state = state};
        result[type->cells + i] = (struct cell){.bits = low_bits(wide >> width, width), .state = state};
    }
}

static void compute_arithmetic(struct run *run, const struct spv_inst *inst, struct cell *result) {
    switch (inst->opcode) {
    case SpvOpDot:
    case SpvOpOuterProduct:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        multiply(run, inst, result);
        break;
    case SpvOpTranspose:
        transpose(run, inst, result);
        break;
    case SpvOpAny:
    case SpvOpAll:
        *result = any_or_all(run, inst);
        break;
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        compute_wide(run, inst, result);
        break;
    case SpvOpBitcast:
        repack(result, run->ids[inst->type].cells, run->ids[inst->type].scalar->width, operand(run, inst, 0),
               operand_type(run, inst, 0)->scalar->width);
        break;
    case SpvOpExtInst:
        compute_extended(run, inst, result);
        break;
    default:
        if (!is_componentwise(inst->opcode))
            unsupported(run, inst);
        compute_componentwise(run, inst, result);
    }
}

void compute(struct run *run, const struct spv_inst *inst, struct cell *result) {
    uint32_t cells = run->ids[inst->type].cells;
    switch (inst->opcode) {
    case SpvOpUndef:
        undefine_cells(result, cells);
        break;
    case SpvOpConstantNull:
        for (uint32_t i = 0; i < cells; i++)
            result[i] = defined(0);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        construct(run, inst, result);
        break;
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT:
    case SpvOpCompositeConstructReplicateEXT:
        for (uint32_t i = 0; i < cells; i++)
            result[i] = operand(run, inst, 0)[i % operand_type(run, inst, 0)->cells];
        break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR:
        copy_cells(result, operand(run, inst, 0), cells);
        break;
    case SpvOpCompositeExtract:
        copy_cells(result, operand(run, inst, 0) + part_offset(run, inst, 1), cells);
        break;
    case SpvOpCompositeInsert:
        copy_cells(result, operand(run, inst, 1), cells);
        copy_cells(result + part_offset(run, inst, 2), operand(run, inst, 0),
                   operand_type(run, inst, 0)->cells);
        break;
    case SpvOpVectorShuffle:
        shuffle(run, inst, result);
        break;
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        index_vector(run, inst, result);
        break;
    case SpvOpSelect:
        select_cells(run, inst, result);
        break;
    default:
        compute_arithmetic(run, inst, result);
    }
}
