/*
 * Derivatives, and the helpers that they depend on. A derivative is undefined where a neighbour is missing,
 * so it goes straight to an output of its own, and nothing else is made from it.
 */
#include "generator/spirv/writer.h"

enum {
    FIRST_SLOPE_LOCATION = 2,
};

void declare_slopes(struct writer *writer) {
    for (uint32_t i = 0; i < SLOPE_COUNT; i++)
        writer->slopes[i] =
            declare_located(writer, SpvStorageClassOutput, writer->model->single, FIRST_SLOPE_LOCATION + i);
}

/* The checksum tells of all that a neighbour has done so far. */
static uint32_t history(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t low = result(writer, SpvOpUMod, model->word,
                          WORDS(read_from(writer, writer->checksum), word_constant(writer, UINT16_MAX)));
    return result(writer, SpvOpConvertUToF, model->single, WORDS(low));
}

void write_slope(struct writer *writer, uint32_t slope) {
    struct model *model = writer->model;
    uint32_t opcode = SpvOpDPdx + below(model, SpvOpFwidthCoarse - SpvOpDPdx + 1);
    uint32_t value = chance(model, slope ? 50 : 90) ? history(writer) : expression(writer, model->single, 1);
    write_to(writer, writer->slopes[slope], result(writer, opcode, model->single, WORDS(value)));
}

/* It differs between the fragments of a quad, and mostly holds in few of them. */
static uint32_t rare_condition(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t input = read_from(
        writer, pointer_to_member(writer, writer->varying, below(model, writer->varying.type->length)));
    uint32_t bits = result(writer, SpvOpBitcast, model->word, WORDS(input));
    uint32_t mixed = result(writer, SpvOpIAdd, model->word, WORDS(bits, read_from(writer, writer->checksum)));
    uint32_t rest = result(writer, SpvOpUMod, model->word, WORDS(mixed, word_constant(writer, 5)));
    return result(writer, SpvOpIEqual, model->boolean, WORDS(rest, word_constant(writer, 0)));
}

static void discard_some(struct writer *writer) {
    struct model *model = writer->model;
    struct guard guard = open_guard(writer, rare_condition(writer));
    if (has_feature(model, 40))
        simple_statement(writer);
    if (writer->demotes) {
        emit(writer, SpvOpDemoteToHelperInvocation, 0, NULL);
    } else {
        emit(writer, SpvOpKill, 0, NULL);
        writer->block = 0;
    }
    close_guard(writer, &guard);
}

void quad_statement(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t kind = below(model, 10);
    if (kind < 2 && writer->demotes)
        observe(writer, result(writer, SpvOpIsHelperInvocationEXT, model->boolean, 0, NULL), model->boolean);
    else if (kind < 6 && (writer->demotes || may_kill(writer)))
        discard_some(writer);
    else
        write_slope(writer, 1 + below(model, SLOPE_COUNT - 1));
}
