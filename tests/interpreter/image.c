/* Images. A storage image is memory; sampling and querying are hashes of all that they depend on. */
#include "interpreter/machine.h"

#include "spv/operands.h"

#include <math.h>

enum {
    TEXEL_BYTES = MAX_COMPONENTS * sizeof(uint64_t),
};

/* Returns false if a cell is undefined. */
static bool hash_cells(uint64_t *hash, const struct cell *cells, const struct id *type) {
    for (uint32_t i = 0; i < type->cells; i++) {
        bool is_nan = type->scalar && type->scalar->opcode == SpvOpTypeFloat &&
                      isnan(float_value(cells[i].bits, type->scalar->width));
        if (cells[i].state == CELL_UNDEFINED || (cells[i].state == CELL_SOME_NAN && !is_nan))
            return false;
        *hash = mix(*hash, is_nan ? 0 : cells[i].bits);
    }
    return true;
}

static bool hash_operands(struct run *run, const struct spv_inst *inst, uint64_t *hash) {
    struct spv_operands operands = spv_operands_of(&run->job, inst);
    bool known = true;
    for (struct spv_operand next; spv_next_operand(&operands, &next);) {
        uint32_t word = inst->operands[next.index];
        if (!spv_kind_is_id(next.kind)) {
            *hash = mix(*hash, word);
        } else if (word != run->glsl_set) {
            const struct id *type = run->ids[word].type;
            const struct cell *cells = value_of(run, word);
            bool by_pointer = type->opcode == SpvOpTypePointer;
            known &= cells->state != CELL_UNDEFINED &&
                     hash_cells(hash, by_pointer ? cells->target : cells, by_pointer ? type->element : type);
        }
    }
    return known;
}

static uint32_t image_operands(struct run *run, const struct spv_inst *inst) {
    struct spv_operands operands = spv_operands_of(&run->job, inst);
    for (struct spv_operand next; spv_next_operand(&operands, &next);)
        if (next.kind == SpvKindImageOperands)
            return inst->operands[next.index];
    return 0;
}

void stand_in(struct run *run, const struct spv_inst *inst, struct cell *result) {
    const struct id *type = &run->ids[inst->type];
    uint64_t hash = mix(run->inputs.seed, inst->opcode);
    bool is_query = inst->opcode >= SpvOpImageQueryFormat && inst->opcode <= SpvOpImageQuerySamples;
    bool known = hash_operands(run, inst, &hash);
    /* Others may write a texel that is not private, and a barrier may show what they wrote. */
    if (image_operands(run, inst) & SpvImageOperandsNonPrivateTexelMask)
        hash = mix(hash, run->self->image_barriers);
    for (uint32_t i = 0; i < type->cells; i++) {
        result[i] = seeded_cell(mix(hash, i), type->scalar);
        if (is_query && type->scalar->opcode == SpvOpTypeInt)
            result[i].bits = 16 << result[i].bits;
        if (!known)
            result[i].state = CELL_UNDEFINED;
    }
}

static uint64_t texel_address(struct run *run, const struct spv_inst *inst) {
    uint64_t hash = 0;
    if (!hash_cells(&hash, operand(run, inst, 1), operand_type(run, inst, 1)))
        stop(run, RUN_UNDEFINED, "word %u: a texel's coordinate is undefined", inst->offset);
    return operand(run, inst, 0)->bits + (uint32_t)(hash * TEXEL_BYTES);
}

static void access_texel(struct run *run, const struct spv_inst *inst, struct cell *result) {
    uint64_t address = texel_address(run, inst);
    bool writes = inst->opcode == SpvOpImageWrite;
    const struct id *type = writes ? operand_type(run, inst, 2) : &run->ids[inst->type];
    for (uint32_t i = 0; i < type->cells; i++, address += sizeof(uint64_t))
        if (writes)
            write_scalar(run, address, type->scalar, operand(run, inst, 2)[i]);
        else
            result[i] = read_scalar(run, address, type->scalar);
}

/* An access with one of these operands does something even if its value is known, or is not used. */
static void count_access(struct run *run, const struct spv_inst *inst) {
    const uint32_t effects = SpvImageOperandsVolatileTexelMask | SpvImageOperandsMakeTexelAvailableMask |
                             SpvImageOperandsMakeTexelVisibleMask;
    run->volatile_accesses += image_operands(run, inst) & effects && !run->self->discarded;
}

bool execute_image(struct run *run, const struct spv_inst *inst, struct cell *result) {
    switch (inst->opcode) {
    case SpvOpSampledImage:
        /* The sampler goes in the offset bits of the image's address. */
        *result = *operand(run, inst, 0);
        result->bits |= (uint32_t)mix(0, operand(run, inst, 1)->bits);
        return true;
    case SpvOpImage:
        *result = *operand(run, inst, 0);
        result->bits -= (uint32_t)result->bits;
        return true;
    case SpvOpImageTexelPointer:
        *result = defined(texel_address(run, inst));
        return true;
    case SpvOpImageRead:
    case SpvOpImageWrite:
        count_access(run, inst);
        access_texel(run, inst, result);
        return true;
    default:
        if (inst->opcode < SpvOpImageSampleImplicitLod || inst->opcode > SpvOpImageQuerySamples)
            return false;
        count_access(run, inst);
        stand_in(run, inst, result);
        return true;
    }
}
