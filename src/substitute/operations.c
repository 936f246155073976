/* The operations that a function may replace: their names, and the types that they take. */
#include "base/spelling.h"
#include "substitute/parts.h"

/*
 * A pattern has a letter for the result and one for each operand: 'f', 'i' or 'b' for floats, integers or
 * booleans, '*' for any of those, and '=' for the result's own type. The first row that holds an operation
 * counts.
 */
static const struct typing {
    uint32_t first, last;
    const char *pattern;
    bool mixes_lanes;
} typings[] = {
    {SpvOpVectorExtractDynamic, SpvOpVectorExtractDynamic, "**i", true},
    {SpvOpVectorInsertDynamic, SpvOpVectorInsertDynamic, "*=*i", true},
    {SpvOpVectorShuffle, SpvOpVectorShuffle, NULL, true},
    {SpvOpTranspose, SpvOpTranspose, "ff", true},
    {SpvOpConvertFToU, SpvOpConvertFToS, "if", false},
    {SpvOpConvertSToF, SpvOpConvertUToF, "fi", false},
    {SpvOpUConvert, SpvOpSConvert, "ii", false},
    {SpvOpFConvert, SpvOpQuantizeToF16, "ff", false},
    {SpvOpBitcast, SpvOpBitcast, "**", false},
    {SpvOpSNegate, SpvOpSNegate, "i=", false},
    {SpvOpFNegate, SpvOpFNegate, "f=", false},
    {SpvOpFAdd, SpvOpFAdd, "f==", false},
    {SpvOpFSub, SpvOpFSub, "f==", false},
    {SpvOpFMul, SpvOpFMul, "f==", false},
    {SpvOpFDiv, SpvOpFDiv, "f==", false},
    {SpvOpIAdd, SpvOpSMod, "i==", false},
    {SpvOpFRem, SpvOpFMod, "f==", false},
    {SpvOpVectorTimesScalar, SpvOpVectorTimesScalar, "f=f", false},
    {SpvOpMatrixTimesScalar, SpvOpDot, "fff", true},
    {SpvOpIAddCarry, SpvOpSMulExtended, "i==", false},
    {SpvOpAny, SpvOpAll, "bb", true},
    {SpvOpIsNan, SpvOpIsInf, "bf", false},
    {SpvOpLogicalEqual, SpvOpLogicalAnd, "b==", false},
    {SpvOpLogicalNot, SpvOpLogicalNot, "b=", false},
    {SpvOpSelect, SpvOpSelect, "*b==", false},
    {SpvOpIEqual, SpvOpSLessThanEqual, "bii", false},
    {SpvOpFOrdEqual, SpvOpFUnordGreaterThanEqual, "bff", false},
    {SpvOpShiftRightLogical, SpvOpShiftLeftLogical, "i=i", false},
    {SpvOpBitwiseOr, SpvOpBitwiseAnd, "i==", false},
    {SpvOpBitFieldInsert, SpvOpBitFieldInsert, "i==ii", false},
    {SpvOpBitFieldSExtract, SpvOpBitFieldUExtract, "i=ii", false},
    {SpvOpNot, SpvOpBitReverse, "i=", false},
    {SpvOpBitCount, SpvOpBitCount, "ii", false},
    {SpvOpDPdx, SpvOpFwidthCoarse, "f=", false},
    {SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformBroadcast, "*=i", false},
    {SpvOpGroupNonUniformBroadcastFirst, SpvOpGroupNonUniformBroadcastFirst, "*=", false},
    {SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleDown, "*=i", false},
    {SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap, "*=i", false},
    {SpvOpGroupNonUniformElect, SpvOpGroupNonUniformQuadSwap, NULL, false},
    {SpvOpSubgroupBallotKHR, SpvOpSubgroupReadInvocationKHR, NULL, false},
    {SpvOpFmaKHR, SpvOpFmaKHR, "f===", false},
    {SPV_GLSL(SAbs), SPV_GLSL(SAbs), "i=", false},
    {SPV_GLSL(SSign), SPV_GLSL(SSign), "i=", false},
    {SPV_GLSL(Atan2), SPV_GLSL(Pow), "f==", false},
    {SPV_GLSL(Round), SPV_GLSL(InverseSqrt), "f=", false},
    {SPV_GLSL(Determinant), SPV_GLSL(MatrixInverse), "ff", true},
    {SPV_GLSL(ModfStruct), SPV_GLSL(ModfStruct), "f=", false},
    {SPV_GLSL(FMin), SPV_GLSL(FMin), "f==", false},
    {SPV_GLSL(FMax), SPV_GLSL(FMax), "f==", false},
    {SPV_GLSL(UMin), SPV_GLSL(SMax), "i==", false},
    {SPV_GLSL(UClamp), SPV_GLSL(SClamp), "i===", false},
    {SPV_GLSL(Step), SPV_GLSL(Step), "f==", false},
    {SPV_GLSL(FClamp), SPV_GLSL(Fma), "f===", false},
    {SPV_GLSL(FrexpStruct), SPV_GLSL(FrexpStruct), "f=", false},
    {SPV_GLSL(Ldexp), SPV_GLSL(Ldexp), "f=i", false},
    {SPV_GLSL(PackSnorm4x8), SPV_GLSL(PackHalf2x16), "if", true},
    {SPV_GLSL(PackDouble2x32), SPV_GLSL(UnpackUnorm4x8), "fi", true},
    {SPV_GLSL(UnpackDouble2x32), SPV_GLSL(UnpackDouble2x32), "if", true},
    {SPV_GLSL(Length), SPV_GLSL(Length), "ff", true},
    {SPV_GLSL(Distance), SPV_GLSL(Distance), "fff", true},
    {SPV_GLSL(Normalize), SPV_GLSL(Normalize), "f=", true},
    {SPV_GLSL(FaceForward), SPV_GLSL(FaceForward), "f===", true},
    {SPV_GLSL(Cross), SPV_GLSL(Reflect), "f==", true},
    {SPV_GLSL(Refract), SPV_GLSL(Refract), "f==f", true},
    {SPV_GLSL(FindILsb), SPV_GLSL(FindUMsb), "i=", false},
    {SPV_GLSL(NMin), SPV_GLSL(NMax), "f==", false},
    {SPV_GLSL(NClamp), SPV_GLSL(NClamp), "f===", false},
};

static const struct typing *typing_of(uint32_t operation) {
    for (const struct typing *row = typings; row < typings + COUNT_OF(typings); row++)
        if (operation >= row->first && operation <= row->last)
            return row;
    return NULL;
}

bool operation_works_by_lane(uint32_t operation) {
    const struct typing *row = typing_of(operation);
    return !row || !row->mixes_lanes;
}

const char *operation_name(uint32_t operation) {
    if (operation < SPV_GLSL_BASE)
        return spv_opcode(operation) ? spv_opcode(operation)->name : NULL;
    const struct spv_enumerant *named =
        operation < FIRST_BUILT_IN
            ? spv_enumerant(spv_instruction_set("GLSL.std.450"), operation - SPV_GLSL_BASE)
            : spv_enumerant(&spv_kinds[SpvKindBuiltIn], operation - FIRST_BUILT_IN);
    return named ? named->name : NULL;
}

/* Returns 0 if there is none, as for OpNop. With `guess`, it offers that every name. */
static uint32_t search_names(const char *name, struct spelling_guess *guess) {
    const struct spv_kind_info *built_ins = &spv_kinds[SpvKindBuiltIn];
    size_t length = strlen(name);
    for (uint32_t i = 0; i < FIRST_BUILT_IN + (uint32_t)built_ins->enumerant_count; i++) {
        uint32_t operation =
            i < FIRST_BUILT_IN ? i : FIRST_BUILT_IN + built_ins->enumerants[i - FIRST_BUILT_IN].value;
        const char *known = operation_name(operation);
        if (known && guess)
            spelling_consider(guess, known);
        else if (known && spelling_matches(name, length, known))
            return operation;
    }
    for (unsigned i = 0; i < spv_opcode_alias_count; i++)
        if (spelling_matches(name, length, spv_opcode_aliases[i].name))
            return spv_opcode_aliases[i].opcode;
    return 0;
}

uint32_t operation_named(struct job *job, const char *name) {
    uint32_t operation = search_names(name, NULL);
    if (operation)
        return operation;
    struct spelling_guess guess = {.word = name, .length = strlen(name)};
    search_names(name, &guess);
    job_fail(job, VKHONE_BAD_OPTIONS,
             "'%.80s' is no opcode, GLSL.std.450 function or built-in (the nearest is '%s')", name,
             guess.nearest);
}

static void check_against(struct job *job, const char *what, char letter, struct form form,
                          struct form result) {
    const char *wanted = letter == 'f' && form.opcode != SpvOpTypeFloat  ? "a float"
                         : letter == 'i' && form.opcode != SpvOpTypeInt  ? "an integer"
                         : letter == 'b' && form.opcode != SpvOpTypeBool ? "a boolean"
                         : letter == '=' && !forms_agree(form, result)   ? "of the type that it returns"
                                                                         : NULL;
    if (wanted)
        job_fail(job, VKHONE_BAD_OPTIONS, "it fits nothing, because %s must be %s", what, wanted);
}

static void check_count(struct job *job, uint32_t count, uint32_t least, uint32_t most) {
    if (count < least || count > most)
        job_fail(job, VKHONE_BAD_OPTIONS, "it fits nothing, because it must have %s%u parameter%s, not %u",
                 least == most   ? ""
                 : count < least ? "at least "
                                 : "at most ",
                 count < least ? least : most, (count < least ? least : most) == 1 ? "" : "s", count);
}

static void check_pattern(struct job *job, const char *pattern, const struct signature *signature) {
    static const char *const places[] = {"its first parameter", "its second parameter", "its third parameter",
                                         "its fourth parameter"};
    uint32_t count = (uint32_t)strlen(pattern) - 1;
    struct form result = signature->results[0];
    check_count(job, signature->parameter_count, count, count);
    check_against(job, "its result", pattern[0], result, result);
    for (uint32_t i = 0; i < count; i++)
        check_against(job, places[i], pattern[1 + i], signature->parameters[i], result);
}

static void check_operand_count(struct job *job, const struct spv_opcode *info, uint32_t count) {
    uint32_t least = 0, most = 0;
    for (const struct spv_operand_spec *spec = info->operands; spec < info->operands + info->operand_count;
         spec++) {
        if (spec->kind == SpvKindIdScope)
            continue;
        least += spec->quantity == SPV_ONE;
        most += spec->quantity == SPV_ANY ? MAX_PARAMETERS : 1;
    }
    check_count(job, count, least, most);
}

static void check_built_in(struct job *job, uint32_t built_in, const struct signature *signature) {
    if (built_in == SpvBuiltInWorkgroupSize)
        job_fail(job, VKHONE_BAD_OPTIONS, "it fits nothing, because that is a constant and not an input");
    check_count(job, signature->parameter_count, 0, 1);
    if (signature->parameter_count)
        check_pattern(job, "*=", signature);
}

static bool gives_two_results(uint32_t operation) {
    return (operation >= SpvOpIAddCarry && operation <= SpvOpSMulExtended) ||
           operation == SPV_GLSL(ModfStruct) || operation == SPV_GLSL(FrexpStruct);
}

void operation_check(struct job *job, uint32_t operation, const struct signature *signature) {
    const struct typing *row = typing_of(operation);
    if (operation < FIRST_BUILT_IN && !row && !(spv_effects(operation) & SPV_NUMERIC))
        job_fail(job, VKHONE_BAD_OPTIONS,
                 "only an operation that computes a value from numbers can be replaced, and not one that "
                 "uses memory, resources or control flow");
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (!signature->parameters[i].opcode)
            job_fail(job, VKHONE_BAD_OPTIONS,
                     "it fits nothing, because parameter %u is no scalar, vector or matrix", i + 1);
    if (signature->result_count != 1U + gives_two_results(operation))
        job_fail(job, VKHONE_BAD_OPTIONS, "it fits nothing, because it must return %s",
                 gives_two_results(operation) ? "a struct of the two results" : "a scalar, vector or matrix");
    if (operation >= FIRST_BUILT_IN)
        check_built_in(job, operation - FIRST_BUILT_IN, signature);
    else if (row && row->pattern)
        check_pattern(job, row->pattern, signature);
    else if (operation < SPV_GLSL_BASE)
        check_operand_count(job, spv_opcode(operation), signature->parameter_count);
}
