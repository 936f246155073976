/* Arithmetic that is defined for all operands: divisors, shift counts and conversions are guarded. */
#include "generator/spirv/writer.h"

uint32_t extended(struct writer *writer, uint32_t function, const struct type *type, uint32_t count,
                  const uint32_t *arguments) {
    uint32_t words[5] = {writer->glsl_set, function};
    memcpy(words + 2, arguments, count * sizeof *words);
    return result(writer, SpvOpExtInst, type, 2 + count, words);
}

static const struct type *with_sign(struct model *model, const struct type *type, bool is_signed) {
    return shaped_like(model, type, scalar_type(model, SpvOpTypeInt, type->scalar->width, is_signed));
}

/* Most integer instructions take their signedness from the opcode, and accept operands of either. */
static const struct type *with_any_sign(struct model *model, const struct type *type) {
    return type->scalar->opcode == SpvOpTypeInt && chance(model, 15)
               ? with_sign(model, type, chance(model, 50))
               : type;
}

/* Often the same operand twice, or a constant, since those are what identities are about. */
static uint32_t binary(struct writer *writer, uint32_t opcode, const struct type *type,
                       const struct type *operands, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t pair[2] = {expression(writer, with_any_sign(model, operands), depth)};
    uint32_t kind = below(model, 100);
    pair[1] = kind < 10   ? pair[0]
              : kind < 40 ? choose_constant(writer, operands)
                          : expression(writer, with_any_sign(model, operands), depth);
    bool swaps = chance(model, 30);
    return result(writer, opcode, type, WORDS(pair[swaps], pair[!swaps]));
}

/* The same operation twice over, with constants: what reassociation and inverse rules look for. */
static uint32_t chain(struct writer *writer, const uint32_t *opcodes, uint32_t count, const struct type *type,
                      uint32_t depth) {
    struct model *model = writer->model;
    uint32_t opcode = opcodes[below(model, count)];
    uint32_t value = expression(writer, type, depth);
    uint32_t other = chance(model, 70) ? choose_constant(writer, type) : existing_value(writer, type);
    for (uint32_t i = 0; i < 2; i++) {
        bool swaps = chance(model, 25);
        value = result(writer, opcode, type, WORDS(swaps ? other : value, swaps ? value : other));
        if (chance(model, 50))
            opcode = opcodes[below(model, count)];
        if (chance(model, 70))
            other = choose_constant(writer, type);
    }
    return value;
}

static uint32_t unary(struct writer *writer, uint32_t opcode, const struct type *type, uint32_t depth) {
    uint32_t value = result(writer, opcode, type, WORDS(expression(writer, type, depth)));
    return chance(writer->model, 25) ? result(writer, opcode, type, WORDS(value)) : value;
}

static uint32_t division(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t opcodes[] = {SpvOpSDiv, SpvOpSRem, SpvOpSMod, SpvOpUDiv, SpvOpUMod};
    struct model *model = writer->model;
    uint32_t opcode = opcodes[below(model, type->scalar->is_signed ? 3 : 5)];
    if (model->recipe->for_driver && (opcode == SpvOpSRem || opcode == SpvOpSMod))
        opcode = SpvOpSDiv; /* Vulkan leaves these two undefined for negative operands */
    uint32_t dividend = expression(writer, type, depth);
    uint64_t bits = choose_bits(model, type->scalar);
    if (bits != 0 && bits != UINT64_MAX >> (64 - type->scalar->width))
        return result(writer, opcode, type, WORDS(dividend, constant(writer, type, bits)));
    uint32_t divisor = expression(writer, type, depth);
    uint32_t is_safe = result(writer, SpvOpSGreaterThan, shaped_like(model, type, model->boolean),
                              WORDS(divisor, constant(writer, type, 0)));
    divisor = result(writer, SpvOpSelect, type, WORDS(is_safe, divisor, constant(writer, type, 1)));
    return result(writer, opcode, type, WORDS(dividend, divisor));
}

static uint32_t shift(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t opcodes[] = {SpvOpShiftLeftLogical, SpvOpShiftRightLogical,
                                       SpvOpShiftRightArithmetic};
    struct model *model = writer->model;
    uint32_t width = type->scalar->width;
    uint32_t value = expression(writer, type, depth);
    uint32_t opcode = ONE_OF(model, opcodes);
    do {
        const struct type *counts = shaped_like(model, type, choose_scalar(model, SpvOpTypeInt));
        uint32_t count = constant(writer, counts, chance(model, 20) ? 0 : below(model, width));
        if (chance(model, 25))
            count = result(writer, SpvOpBitwiseAnd, counts,
                           WORDS(expression(writer, counts, depth), constant(writer, counts, width - 1)));
        value =
            result(writer, chance(model, 60) ? opcode : ONE_OF(model, opcodes), type, WORDS(value, count));
    } while (chance(model, 35));
    return value;
}

/* Vulkan has these for 32 bits only. */
static uint32_t bit_operation(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t searches[] = {GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb};
    struct model *model = writer->model;
    uint32_t value = expression(writer, type, depth);
    uint32_t first = chance(model, 30) ? 0 : below(model, 32);
    uint32_t offset = word_constant(writer, first);
    uint32_t count = word_constant(writer, chance(model, 30) ? 32 - first : below(model, 33 - first));
    switch (below(model, 5)) {
    case 0:
        return result(writer, chance(model, 50) ? SpvOpBitCount : SpvOpBitReverse, type, WORDS(value));
    case 1:
        return extended(writer, ONE_OF(model, searches), type, WORDS(value));
    case 2:
        return result(writer, SpvOpBitFieldInsert, type,
                      WORDS(value, expression(writer, type, depth), offset, count));
    default:
        return result(writer, chance(model, 50) ? SpvOpBitFieldUExtract : SpvOpBitFieldSExtract, type,
                      WORDS(value, offset, count));
    }
}

uint32_t without_nan(struct writer *writer, uint32_t value, const struct type *type) {
    struct model *model = writer->model;
    uint32_t is_nan = result(writer, SpvOpIsNan, shaped_like(model, type, model->boolean), WORDS(value));
    return result(writer, SpvOpSelect, type, WORDS(is_nan, constant(writer, type, 7), value));
}

static uint32_t float_to_integer(struct writer *writer, const struct type *type, const struct type *from,
                                 uint32_t value) {
    struct model *model = writer->model;
    if (from->scalar->width == type->scalar->width && chance(model, 40))
        return result(writer, SpvOpBitcast, type, WORDS(without_nan(writer, value, from)));
    bool is_signed = type->scalar->is_signed;
    const struct type *integers = shaped_like(model, type, scalar_type(model, SpvOpTypeInt, 32, true));
    uint32_t low =
        result(writer, SpvOpConvertSToF, from, WORDS(constant(writer, integers, is_signed ? 0 - 100U : 0)));
    uint32_t high = result(writer, SpvOpConvertSToF, from, WORDS(constant(writer, integers, 100)));
    return result(writer, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, type,
                  WORDS(extended(writer, GLSLstd450NClamp, from, WORDS(value, low, high))));
}

uint32_t convert(struct writer *writer, const struct type *type, const struct type *from, uint32_t value) {
    struct model *model = writer->model;
    bool same_width = from->scalar->width == type->scalar->width;
    bool from_float = from->scalar->opcode == SpvOpTypeFloat;
    uint32_t opcode = type->scalar->is_signed || chance(model, 40) ? SpvOpSConvert : SpvOpUConvert;
    if (from == type)
        return value;
    if (type->scalar->opcode == SpvOpTypeFloat)
        opcode = from_float ? SpvOpFConvert : chance(model, 50) ? SpvOpConvertSToF : SpvOpConvertUToF;
    else if (from_float)
        return float_to_integer(writer, type, from, value);
    if (same_width && (type->scalar->opcode == SpvOpTypeInt || chance(model, 30)))
        opcode = SpvOpBitcast;
    return result(writer, opcode, type, WORDS(value));
}

/* Sometimes there and back, which is not always the identity. */
static uint32_t conversion(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    const struct type *other =
        shaped_like(model, type, choose_scalar(model, chance(model, 60) ? SpvOpTypeInt : SpvOpTypeFloat));
    uint32_t value = chance(model, 30) ? convert(writer, other, type, expression(writer, type, depth))
                                       : expression(writer, other, depth);
    return convert(writer, type, other, value);
}

/* A bitcast that changes the number of components. */
static uint32_t repacking(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t bits = type->scalar_count * type->scalar->width;
    uint32_t width = 8U << below(model, 4);
    if (model->recipe->for_driver || bits % width || bits / width > 4 || width == type->scalar->width)
        return conversion(writer, type, depth);
    const struct type *from = scalar_type(model, SpvOpTypeInt, width, false);
    if (bits > width)
        from = sequence_type(model, SpvOpTypeVector, from, bits / width);
    return result(writer, SpvOpBitcast, type, WORDS(expression(writer, from, depth)));
}

/* Unpacks a word into floats and packs it again, often in another format or from other floats. */
static uint32_t packing(struct writer *writer, uint32_t depth) {
    static const struct {
        uint32_t pack, unpack, length;
    } formats[] = {
        {GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, 4},
        {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, 4},
        {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, 2},
        {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, 2},
        {GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16, 2},
    };
    struct model *model = writer->model;
    uint32_t from = below(model, COUNT_OF(formats));
    uint32_t to = below(model, COUNT_OF(formats));
    const struct type *floats = sequence_type(model, SpvOpTypeVector, model->single, formats[to].length);
    uint32_t value =
        formats[from].length == floats->length
            ? extended(writer, formats[from].unpack, floats, WORDS(expression(writer, model->word, depth)))
            : expression(writer, floats, depth);
    remember_result(writer, value, floats);
    return extended(writer, formats[to].pack, model->word, WORDS(without_nan(writer, value, floats)));
}

static uint32_t integer_function(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t extremes[] = {GLSLstd450UMin, GLSLstd450SMin, GLSLstd450UMax, GLSLstd450SMax};
    struct model *model = writer->model;
    uint32_t value = expression(writer, type, depth);
    switch (below(model, 4)) {
    case 0:
        return extended(writer, chance(model, 50) ? GLSLstd450SAbs : GLSLstd450SSign, type, WORDS(value));
    case 1:
        return extended(writer, chance(model, 50) ? GLSLstd450UClamp : GLSLstd450SClamp, type,
                        WORDS(value, constant(writer, type, below(model, 4)),
                              constant(writer, type, 3 + below(model, 99))));
    default:
        return extended(writer, ONE_OF(model, extremes), type, WORDS(value, expression(writer, type, depth)));
    }
}

static uint32_t integer_expression(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t opcodes[] = {SpvOpIAdd,       SpvOpIAdd,      SpvOpISub,      SpvOpIMul,
                                       SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseXor};
    struct model *model = writer->model;
    switch (below(model, 15)) {
    case 0:
        return division(writer, type, depth);
    case 1:
        return shift(writer, type, depth);
    case 2:
        return unary(writer, chance(model, 50) ? SpvOpNot : SpvOpSNegate, type, depth);
    case 3:
        return type->scalar->width == 32 ? bit_operation(writer, type, depth) : shift(writer, type, depth);
    case 4:
        return integer_function(writer, type, depth);
    case 5:
        return conversion(writer, type, depth);
    case 6:
        return type == model->word && !model->recipe->for_driver && chance(model, 50)
                   ? packing(writer, depth)
                   : repacking(writer, type, depth);
    case 7:
    case 8:
        return chain(writer, opcodes, COUNT_OF(opcodes), type, depth);
    default:
        return binary(writer, ONE_OF(model, opcodes), type, type, depth);
    }
}

static uint32_t float_function(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t of_one[] = {GLSLstd450FAbs,  GLSLstd450Floor,     GLSLstd450Ceil,
                                      GLSLstd450Trunc, GLSLstd450RoundEven, GLSLstd450Fract,
                                      GLSLstd450Sqrt,  GLSLstd450FSign,     GLSLstd450Round};
    static const uint32_t of_two[] = {GLSLstd450NMin, GLSLstd450NMax, GLSLstd450Step};
    struct model *model = writer->model;
    uint32_t value = expression(writer, type, depth);
    switch (below(model, 9)) {
    case 3: {
        const struct type *exponents = shaped_like(model, type, scalar_type(model, SpvOpTypeInt, 32, true));
        return extended(writer, GLSLstd450Ldexp, type,
                        WORDS(value, constant(writer, exponents, below(model, 21) - 10)));
    }
    case 4:
        return type->scalar->width == 32 ? result(writer, SpvOpQuantizeToF16, type, WORDS(value)) : value;
    case 0:
        return extended(writer, ONE_OF(model, of_two), type, WORDS(value, expression(writer, type, depth)));
    case 1:
        return extended(writer, chance(model, 50) ? GLSLstd450FMin : GLSLstd450FMax, type,
                        WORDS(without_nan(writer, value, type),
                              without_nan(writer, expression(writer, type, depth), type)));
    case 2:
        return extended(writer, chance(model, 50) ? GLSLstd450Fma : GLSLstd450FMix, type,
                        WORDS(value, expression(writer, type, depth), expression(writer, type, depth)));
    default:
        return extended(writer, ONE_OF(model, of_one), type, WORDS(value));
    }
}

static uint32_t product(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    const struct type *vector = sequence_type(model, SpvOpTypeVector, type->scalar, 2 + below(model, 3));
    if (!type->length)
        return binary(writer, SpvOpDot, type, vector, depth);
    if (chance(model, 60))
        return result(writer, SpvOpVectorTimesScalar, type,
                      WORDS(expression(writer, type, depth), expression(writer, type->scalar, depth)));
    const struct type *matrix = sequence_type(model, SpvOpTypeMatrix, type, vector->length);
    return result(writer, SpvOpMatrixTimesVector, type,
                  WORDS(expression(writer, matrix, depth), expression(writer, vector, depth)));
}

/* The sampled image must be made in the block that uses it, wherever the coordinate comes from. */
static uint32_t sample(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t image = emit_raw(writer, SpvOpLoad, writer->image_type, WORDS(writer->image));
    uint32_t sampler = emit_raw(writer, SpvOpLoad, writer->sampler_type, WORDS(writer->sampler));
    uint32_t both =
        emit_raw(writer, SpvOpSampledImage,
                 intern(writer, SpvOpTypeSampledImage, 0, WORDS(writer->image_type)), WORDS(image, sampler));
    uint32_t where = expression(writer, sequence_type(model, SpvOpTypeVector, model->single, 2), depth);
    uint32_t texel = result(writer, SpvOpImageSampleImplicitLod,
                            sequence_type(model, SpvOpTypeVector, model->single, 4), WORDS(both, where));
    return convert(writer, type, model->single,
                   result(writer, SpvOpCompositeExtract, model->single, WORDS(texel, below(model, 4))));
}

static uint32_t float_expression(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t opcodes[] = {SpvOpFAdd, SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFMul, SpvOpFDiv};
    struct model *model = writer->model;
    if (model->stage == STAGE_FRAGMENT && !type->length && chance(model, 20))
        return sample(writer, type, depth);
    switch (below(model, 11)) {
    case 0:
        return unary(writer, SpvOpFNegate, type, depth);
    case 1:
    case 2:
        return float_function(writer, type, depth);
    case 3:
        return conversion(writer, type, depth);
    case 4:
        return product(writer, type, depth);
    case 5:
        return chain(writer, opcodes, COUNT_OF(opcodes), type, depth);
    default: {
        uint32_t id = binary(writer, ONE_OF(model, opcodes), type, type, depth);
        if (chance(model, 10))
            decorate(writer, WORDS(id, SpvDecorationNoContraction));
        if (type->scalar->width == 32 && chance(model, 5))
            decorate(writer, WORDS(id, SpvDecorationRelaxedPrecision));
        return id;
    }
    }
}

static uint32_t choose_comparison(struct model *model, bool on_floats) {
    uint32_t first = on_floats ? SpvOpFOrdEqual : SpvOpIEqual;
    uint32_t last = on_floats ? SpvOpFUnordGreaterThanEqual : SpvOpSLessThanEqual;
    return first + below(model, last - first + 1);
}

static uint32_t boolean_expression(struct writer *writer, const struct type *type, uint32_t depth) {
    static const uint32_t logical[] = {SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalEqual,
                                       SpvOpLogicalNotEqual};
    struct model *model = writer->model;
    uint32_t kind = below(model, 10);
    if (kind == 0)
        return binary(writer, ONE_OF(model, logical), type, type, depth + chance(model, 50));
    if (kind == 1)
        return unary(writer, SpvOpLogicalNot, type, depth + 1);
    if (kind == 2 && !type->length)
        return result(
            writer, chance(model, 50) ? SpvOpAny : SpvOpAll, type,
            WORDS(expression(writer, sequence_type(model, SpvOpTypeVector, type, 2 + below(model, 3)),
                             depth + 1)));
    const struct type *operands =
        shaped_like(model, type, choose_scalar(model, kind < 5 ? SpvOpTypeFloat : SpvOpTypeInt));
    bool on_floats = operands->scalar->opcode == SpvOpTypeFloat;
    if (on_floats && chance(model, 10))
        return result(writer, SpvOpIsInf, type, WORDS(expression(writer, operands, depth)));
    if (!on_floats && !type->length && chance(model, 10)) { /* a boolean that was kept in an integer */
        uint32_t kept = result(writer, SpvOpSelect, operands,
                               WORDS(expression(writer, type, depth), choose_constant(writer, operands),
                                     constant(writer, operands, 0)));
        return result(writer, SpvOpIEqual + below(model, 4), type,
                      WORDS(kept, constant(writer, operands, below(model, 2))));
    }
    return binary(writer, choose_comparison(model, on_floats), type, operands, depth);
}

static uint32_t matrix_expression(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    const struct type *row = sequence_type(model, SpvOpTypeVector, type->scalar, type->length);
    switch (below(model, 3)) {
    case 0:
        return result(writer, SpvOpTranspose, type,
                      WORDS(expression(
                          writer, sequence_type(model, SpvOpTypeMatrix, row, type->element->length), depth)));
    case 1:
        return result(writer, SpvOpMatrixTimesScalar, type,
                      WORDS(expression(writer, type, depth), expression(writer, type->scalar, depth)));
    default:
        return result(writer, SpvOpOuterProduct, type,
                      WORDS(expression(writer, type->element, depth), expression(writer, row, depth)));
    }
}

uint32_t arithmetic(struct writer *writer, const struct type *type, uint32_t depth) {
    if (type->opcode == SpvOpTypeMatrix)
        return matrix_expression(writer, type, depth);
    if (type->scalar->opcode == SpvOpTypeBool)
        return boolean_expression(writer, type, depth);
    return type->scalar->opcode == SpvOpTypeInt ? integer_expression(writer, type, depth)
                                                : float_expression(writer, type, depth);
}

static uint32_t special_constant(struct writer *writer, const struct type *type) {
    struct model *model = writer->model;
    bool is_zero = type->opcode == SpvOpTypeFloat && chance(model, 50);
    return constant(writer, type,
                    is_zero ? (uint64_t)below(model, 2) << (type->width - 1) : choose_bits(model, type));
}

void identity_statement(struct writer *writer) {
    static const uint32_t on_floats[] = {SpvOpFAdd, SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv};
    static const uint32_t on_integers[] = {SpvOpIAdd,       SpvOpISub,      SpvOpIMul,
                                           SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseXor};
    struct model *model = writer->model;
    const struct type *type = choose_scalar(model, chance(model, 50) ? SpvOpTypeFloat : SpvOpTypeInt);
    bool is_float = type->opcode == SpvOpTypeFloat;
    uint32_t input = read_from(writer, pointer_to_part(writer, writer->inputs, model->word));
    uint32_t test = result(writer, SpvOpULessThan, model->boolean, WORDS(input, word_constant(writer, 2)));
    uint32_t value = result(writer, SpvOpSelect, type,
                            WORDS(test, special_constant(writer, type), special_constant(writer, type)));
    uint32_t pair[] = {value, chance(model, 30) ? value : special_constant(writer, type)};
    bool swaps = chance(model, 30);
    uint32_t opcode = is_float ? ONE_OF(model, on_floats) : ONE_OF(model, on_integers);
    observe(writer, result(writer, opcode, type, WORDS(pair[swaps], pair[!swaps])), type);
    test =
        result(writer, choose_comparison(model, is_float), model->boolean, WORDS(pair[swaps], pair[!swaps]));
    observe(writer, chance(model, 50) ? result(writer, SpvOpLogicalNot, model->boolean, WORDS(test)) : test,
            model->boolean);
}

void low_bits_statement(struct writer *writer) {
    struct model *model = writer->model;
    const struct type *type = choose_scalar(model, SpvOpTypeInt);
    uint32_t factor = constant(writer, type, (uint64_t)(1 + below(model, 3)) << below(model, 5));
    uint32_t value = result(writer, SpvOpIMul, type, WORDS(expression(writer, type, 0), factor));
    if (chance(model, 70))
        value = result(writer, SpvOpIAdd, type, WORDS(value, existing_value(writer, type)));
    uint32_t mask = constant(writer, type, (1U << below(model, 5)) - below(model, 2));
    observe(writer, result(writer, SpvOpBitwiseAnd, type, WORDS(value, mask)), type);
}
