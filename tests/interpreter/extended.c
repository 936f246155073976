/* The GLSL.std.450 instructions. */
#include "interpreter/machine.h"

#include <math.h>

enum {
    FIRST_ARGUMENT = 2, /* after the set and the instruction's number */
    MAX_ARGUMENTS = 3,
};

static const struct cell undefined;

static double rounded(double value, uint32_t width) {
    return float_value(float_cell(value, width).bits, width);
}

static double minimum(double x, double y) {
    return y < x || isnan(x) ? y : x;
}

static double maximum(double x, double y) {
    return x < y || isnan(x) ? y : x;
}

static double smooth_step(double low, double high, double x) {
    double t = minimum(maximum((x - low) / (high - low), 0), 1);
    return t * t * (3 - 2 * t);
}

/* clang-format off */
static double (*const unary_functions[])(double) = {
    [GLSLstd450Round] = nearbyint, [GLSLstd450RoundEven] = nearbyint, [GLSLstd450Trunc] = trunc,
    [GLSLstd450FAbs] = fabs,       [GLSLstd450Floor] = floor,         [GLSLstd450Ceil] = ceil,
    [GLSLstd450Sin] = sin,         [GLSLstd450Cos] = cos,             [GLSLstd450Tan] = tan,
    [GLSLstd450Asin] = asin,       [GLSLstd450Acos] = acos,           [GLSLstd450Atan] = atan,
    [GLSLstd450Sinh] = sinh,       [GLSLstd450Cosh] = cosh,           [GLSLstd450Tanh] = tanh,
    [GLSLstd450Asinh] = asinh,     [GLSLstd450Acosh] = acosh,         [GLSLstd450Atanh] = atanh,
    [GLSLstd450Exp] = exp,         [GLSLstd450Log] = log,             [GLSLstd450Exp2] = exp2,
    [GLSLstd450Log2] = log2,       [GLSLstd450Sqrt] = sqrt,
};

static double float_function(uint32_t function, double x, double y, double z, uint32_t width) {
    switch (function) {
    case GLSLstd450FSign:       return x == 0 || isnan(x) ? x : copysign(1, x);
    case GLSLstd450Fract:       return x - floor(x);
    case GLSLstd450Radians:     return x * (M_PI / 180);
    case GLSLstd450Degrees:     return x * (180 / M_PI);
    case GLSLstd450Atan2:       return atan2(x, y);
    case GLSLstd450Pow:         return pow(x, y);
    case GLSLstd450InverseSqrt: return 1 / sqrt(x);
    case GLSLstd450FMin:
    case GLSLstd450NMin:        return minimum(x, y);
    case GLSLstd450FMax:
    case GLSLstd450NMax:        return maximum(x, y);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:      return minimum(maximum(x, y), z);
    case GLSLstd450FMix:        return rounded(x * rounded(1 - z, width), width) + rounded(y * z, width);
    case GLSLstd450Step:        return y < x ? 0 : 1;
    case GLSLstd450SmoothStep:  return smooth_step(x, y, z);
    case GLSLstd450Fma:         return width == 32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    case GLSLstd450Ldexp:       return ldexp(x, (int)minimum(maximum(y, -4096), 4096));
    default:                    return unary_functions[function](x);
    }
}

static uint64_t highest_bit(uint64_t bits) {
    return bits ? 63U - (uint32_t)__builtin_clzll(bits) : UINT64_MAX;
}

static struct cell integer_function(uint32_t function, const struct cell *inputs, uint32_t width) {
    uint64_t a = inputs[0].bits;
    uint64_t b = inputs[1].bits;
    uint64_t c = inputs[2].bits;
    int64_t x = sign_extend(a, width);
    int64_t y = sign_extend(b, width);
    int64_t z = sign_extend(c, width);
    switch (function) {
    case GLSLstd450SAbs:     return defined(x < 0 ? 0 - a : a);
    case GLSLstd450SSign:    return defined(x < 0 ? UINT64_MAX : x > 0);
    case GLSLstd450UMin:     return defined(a < b ? a : b);
    case GLSLstd450UMax:     return defined(a > b ? a : b);
    case GLSLstd450SMin:     return defined(x < y ? a : b);
    case GLSLstd450SMax:     return defined(x > y ? a : b);
    case GLSLstd450UClamp:   return b > c ? undefined : inputs[(a < b) + 2 * (a > c)];
    case GLSLstd450SClamp:   return y > z ? undefined : inputs[(x < y) + 2 * (x > z)];
    case GLSLstd450FindILsb: return defined(highest_bit(a & (0 - a)));
    case GLSLstd450FindSMsb: return defined(highest_bit((uint64_t)(x < 0 ? ~x : x)));
    default:                 return defined(highest_bit(a));
    }
}
/* clang-format on */

static bool is_outside_domain(uint32_t function, const double *x) {
    bool clamps = function == GLSLstd450FClamp || function == GLSLstd450NClamp;
    if (clamps && x[1] > x[2])
        return true;
    return (function == GLSLstd450FMin || function == GLSLstd450FMax || function == GLSLstd450FClamp) &&
           (isnan(x[0]) || isnan(x[1]) || isnan(x[2]));
}

static struct cell compute_component(struct run *run, const struct spv_inst *inst, uint32_t index) {
    uint32_t function = inst->operands[1];
    const struct id *type = operand_type(run, inst, FIRST_ARGUMENT)->scalar;
    struct cell inputs[MAX_ARGUMENTS] = {0};
    double x[MAX_ARGUMENTS] = {0};
    for (uint32_t k = 0; k < MAX_ARGUMENTS && FIRST_ARGUMENT + k < inst->operand_count; k++) {
        const struct id *scalar = operand_type(run, inst, FIRST_ARGUMENT + k)->scalar;
        bool is_float = scalar->opcode == SpvOpTypeFloat;
        inputs[k] = component(run, inst->operands[FIRST_ARGUMENT + k], index);
        if (inputs[k].state == CELL_UNDEFINED || (inputs[k].state == CELL_SOME_NAN && !is_float))
            return undefined;
        x[k] = is_float ? float_value(inputs[k].bits, scalar->width)
                        : (double)sign_extend(inputs[k].bits, scalar->width);
    }
    if (type->opcode == SpvOpTypeFloat)
        return is_outside_domain(function, x)
                   ? undefined
                   : float_cell(float_function(function, x[0], x[1], x[2], type->width), type->width);
    struct cell result = integer_function(function, inputs, type->width);
    result.bits = low_bits(result.bits, type->width);
    return result;
}

/* Modf and Frexp, which give their second part through a pointer or in a struct. */
static void split_float(struct run *run, const struct spv_inst *inst, struct cell *result) {
    uint32_t function = inst->operands[1];
    const struct id *type = operand_type(run, inst, FIRST_ARGUMENT);
    uint32_t width = type->scalar->width;
    struct cell second[MAX_COMPONENTS];
    if (type->length > MAX_COMPONENTS)
        unsupported(run, inst);
    for (uint32_t i = 0; i < type->cells; i++) {
        struct cell input = operand(run, inst, FIRST_ARGUMENT)[i];
        double x = float_value(input.bits, width);
        double whole = 0;
        int exponent = 0;
        if (input.state == CELL_UNDEFINED || !isfinite(x)) {
            result[i] = second[i] = undefined;
        } else if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct) {
            result[i] = float_cell(modf(x, &whole), width);
            second[i] = float_cell(whole, width);
        } else {
            result[i] = float_cell(frexp(x, &exponent), width);
            second[i] = defined((uint32_t)exponent);
        }
    }
    if (function == GLSLstd450Modf || function == GLSLstd450Frexp)
        store(run, inst->operands[FIRST_ARGUMENT + 1], second);
    else
        copy_cells(result + type->cells, second, type->cells);
}

/* The value that stands for 1 in a normalized field, or 0 if the fields are half floats. */
static double packing_scale(uint32_t function, uint32_t width, bool *is_signed) {
    *is_signed = function == GLSLstd450PackSnorm4x8 || function == GLSLstd450PackSnorm2x16 ||
                 function == GLSLstd450UnpackSnorm4x8 || function == GLSLstd450UnpackSnorm2x16;
    if (function == GLSLstd450PackHalf2x16 || function == GLSLstd450UnpackHalf2x16)
        return 0;
    return (double)low_bits(UINT64_MAX, width - *is_signed);
}

static void pack(uint32_t function, const struct cell *inputs, uint32_t count, struct cell *result) {
    uint32_t width = 32 / count;
    bool is_signed;
    double scale = packing_scale(function, width, &is_signed);
    struct cell fields[MAX_COMPONENTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        double x = float_value(inputs[i].bits, 32);
        if (inputs[i].state == CELL_UNDEFINED || isnan(x))
            continue;
        double scaled = rounded(minimum(maximum(x, is_signed ? -1 : 0), 1) * scale, 32);
        fields[i] = scale > 0 ? defined((uint64_t)llrint(scaled)) : float_cell(x, width);
    }
    repack(result, 1, 32, fields, width);
}

static void unpack(uint32_t function, const struct cell *input, uint32_t count, struct cell *result) {
    uint32_t width = 32 / count;
    bool is_signed;
    double scale = packing_scale(function, width, &is_signed);
    repack(result, count, width, input, 32);
    for (uint32_t i = 0; i < count && input->state == CELL_DEFINED; i++) {
        double field = is_signed ? (double)sign_extend(result[i].bits, width) : (double)result[i].bits;
        result[i] =
            float_cell(scale > 0 ? maximum(field / scale, -1) : float_value(result[i].bits, width), 32);
    }
}

static double dot(const double *x, const double *y) {
    return x[0] * y[0] + x[1] * y[1] + x[2] * y[2] + x[3] * y[3];
}

static double geometric_component(uint32_t function, const double *x, const double *y, const double *z,
                                  uint32_t i) {
    switch (function) {
    case GLSLstd450Length:
        return sqrt(dot(x, x));
    case GLSLstd450Distance:
        return hypot(hypot(x[0] - y[0], x[1] - y[1]), hypot(x[2] - y[2], x[3] - y[3]));
    case GLSLstd450Cross:
        return x[(i + 1) % 3] * y[(i + 2) % 3] - y[(i + 1) % 3] * x[(i + 2) % 3];
    case GLSLstd450Normalize:
        return x[i] / sqrt(dot(x, x));
    case GLSLstd450FaceForward:
        return dot(z, y) < 0 ? x[i] : -x[i];
    case GLSLstd450Reflect:
        return x[i] - 2 * dot(y, x) * y[i];
    default: {
        double k = 1 - z[0] * z[0] * (1 - dot(y, x) * dot(y, x));
        return k < 0 ? 0 : z[0] * x[i] - (z[0] * dot(y, x) + sqrt(k)) * y[i];
    }
    }
}

/* Gauss-Jordan elimination without pivoting, in place. Returns the determinant. */
static double invert(double *matrix, size_t size) {
    double determinant = 1;
    for (size_t p = 0; p < size; p++) {
        double *pivot_row = matrix + p * size;
        double pivot = pivot_row[p];
        determinant *= pivot;
        pivot_row[p] = 1;
        for (size_t k = 0; k < size; k++)
            pivot_row[k] /= pivot;
        for (double *row = matrix; row < matrix + size * size; row += size) {
            if (row == pivot_row)
                continue;
            double factor = row[p];
            row[p] = 0;
            for (size_t k = 0; k < size; k++)
                row[k] -= factor * pivot_row[k];
        }
    }
    return determinant;
}

/* The functions in which every component of the result depends on all of the arguments. */
static void compute_geometric(struct run *run, const struct spv_inst *inst, struct cell *result) {
    uint32_t function = inst->operands[1];
    const struct id *type = &run->ids[inst->type];
    double x[MAX_ARGUMENTS][MAX_COMPONENTS * MAX_COMPONENTS] = {0};
    if (operand_type(run, inst, FIRST_ARGUMENT)->length > MAX_COMPONENTS)
        unsupported(run, inst);
    undefine_cells(result, type->cells);
    for (uint32_t k = FIRST_ARGUMENT; k < inst->operand_count; k++)
        for (uint32_t i = 0; i < operand_type(run, inst, k)->cells; i++) {
            struct cell input = operand(run, inst, k)[i];
            if (input.state == CELL_UNDEFINED)
                return;
            x[k - FIRST_ARGUMENT][i] = float_value(input.bits, operand_type(run, inst, k)->scalar->width);
        }
    bool on_matrix = function == GLSLstd450Determinant || function == GLSLstd450MatrixInverse;
    double determinant = on_matrix ? invert(x[0], operand_type(run, inst, FIRST_ARGUMENT)->length) : 0;
    if (function == GLSLstd450Determinant)
        x[0][0] = determinant;
    for (uint32_t i = 0; i < type->cells; i++)
        result[i] = float_cell(on_matrix ? x[0][i] : geometric_component(function, x[0], x[1], x[2], i),
                               type->scalar->width);
}

void compute_extended(struct run *run, const struct spv_inst *inst, struct cell *result) {
    uint32_t function = inst->operands[1];
    if (inst->operands[0] != run->glsl_set || function == GLSLstd450IMix)
        unsupported(run, inst);
    const struct id *type = &run->ids[inst->type];
    const struct id *input_type = operand_type(run, inst, FIRST_ARGUMENT);
    const struct cell *input = operand(run, inst, FIRST_ARGUMENT);
    if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct || function == GLSLstd450Frexp ||
        function == GLSLstd450FrexpStruct)
        split_float(run, inst, result);
    else if (function == GLSLstd450PackDouble2x32 || function == GLSLstd450UnpackDouble2x32)
        repack(result, type->cells, type->scalar->width, input, input_type->scalar->width);
    else if (function >= GLSLstd450PackSnorm4x8 && function <= GLSLstd450PackHalf2x16)
        pack(function, input, input_type->cells, result);
    else if (function >= GLSLstd450UnpackSnorm2x16 && function <= GLSLstd450UnpackUnorm4x8)
        unpack(function, input, type->cells, result);
    else if ((function >= GLSLstd450Length && function <= GLSLstd450Refract) ||
             function == GLSLstd450Determinant || function == GLSLstd450MatrixInverse)
        compute_geometric(run, inst, result);
    else if (function >= GLSLstd450InterpolateAtCentroid && function <= GLSLstd450InterpolateAtOffset)
        stand_in(run, inst, result);
    else
        for (uint32_t i = 0; i < type->cells; i++)
            result[i] = compute_component(run, inst, i);
}
